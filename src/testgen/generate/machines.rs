//! Starts the JVMs of the search. They differ as machines do, and none knows the user's secrets.

use std::env;
use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use crate::run::{Jdk, spellable};

/// The search runs on the first. A test must pass on all. `Setting.java` varies the rest.
pub const MACHINES: [[&str; 4]; 3] = [
    [
        "-Dline.separator=\n",
        "-Dfile.encoding=UTF-8",
        "-Duser.name=one",
        "-XX:ActiveProcessorCount=2",
    ],
    [
        "-Dline.separator=\r\n",
        "-Dfile.encoding=ISO-8859-1",
        "-Duser.name=other",
        "-XX:ActiveProcessorCount=7",
    ],
    [
        "-Dline.separator=\n",
        "-Dfile.encoding=US-ASCII",
        "-Duser.name=a.third",
        "-XX:ActiveProcessorCount=1",
    ],
];

/// What it takes to start Java, and to spell file names as the user does.
const KEPT_VARIABLES: [&str; 9] = [
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "LOCALE_ARCHIVE",
    "LOCPATH",
    "LD_LIBRARY_PATH",
    "PATH",
    "SYSTEMROOT",
    "WINDIR",
];

/// `folder` serves as its working folder, its home and its temporary folder.
pub fn java(jdk: &Jdk, machine: usize, folder: &Path) -> Command {
    let mut command = Command::new(&jdk.java);
    // A small heap makes a greedy call fail at once. The second compiler would not pay off.
    command.args(["-Xms128m", "-Xmx512m", "-Xss512k", "-XX:+UseSerialGC"]);
    command.args(["-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Djava.awt.headless=true"]);
    // The guards must see the frame of a method reference such as `System::getenv`.
    command.args(["-XX:+UnlockDiagnosticVMOptions", "-XX:+ShowHiddenFrames"]);
    command.arg("-XX:+IgnoreUnrecognizedVMOptions").args(MACHINES[machine]);
    for property in ["user.home", "java.io.tmpdir"] {
        command.arg(spellable(format!("-D{property}={}", folder.display())));
    }
    let is_kept = |name: &OsStr| KEPT_VARIABLES.iter().any(|it| name.eq_ignore_ascii_case(it));
    command.env_clear().envs(env::vars_os().filter(|(name, _)| is_kept(name)));
    command.current_dir(folder);
    command
}
