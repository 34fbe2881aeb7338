//! Puts large jars through a choice of probes and then through the JVM's verifier.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::process::Command;

use crate::lang::jvm::ClassFile;
use crate::run::Jdk;

/// Links every class that its argument lists, which makes the JVM verify it.
const VERIFIER: &str = r#"public class Verify {
    public static void main(String[] arguments) throws Exception {
        int linked = 0;
        for (String name : java.nio.file.Files.readAllLines(java.nio.file.Path.of(arguments[0]))) {
            try {
                Class.forName(name, false, ClassLoader.getSystemClassLoader()).getDeclaredMethods();
                linked++;
            } catch (NoClassDefFoundError | UnsupportedClassVersionError optional) {
                continue;
            }
        }
        System.out.print(linked);
    }
}"#;

type Instrument = fn(&ClassFile, &[u8]) -> Vec<u8>;

/// `runtime` is the jar with the methods that the probes call.
pub fn assert_verifies(jdk: &Jdk, runtime: &Path, instrument: Instrument) {
    let folder = tempfile::tempdir().unwrap();
    let jars =
        fs::read_dir(Path::new(&std::env::var("TOOLS").unwrap()).join("jars/large")).unwrap();
    let names: Vec<_> = jars
        .flat_map(|jar| instrument_jar(&jar.unwrap().path(), folder.path(), instrument))
        .collect();
    fs::write(folder.path().join("names"), names.join("\n")).unwrap();
    fs::write(folder.path().join("Verify.java"), VERIFIER).unwrap();
    let classpath = std::env::join_paths([folder.path(), runtime]).unwrap();
    let mut java = Command::new(&jdk.java);
    java.current_dir(&folder).arg("-cp").arg(classpath).args(["Verify.java", "names"]);
    let output = java.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let linked: usize = String::from_utf8(output.stdout).unwrap().parse().unwrap();
    assert!(linked > 4000 && linked > names.len() * 95 / 100, "{linked} of {}", names.len());
}

/// Writes the instrumented classes of a jar into a folder, and returns their names.
fn instrument_jar(jar: &Path, folder: &Path, instrument: Instrument) -> Vec<String> {
    let mut jar = zip::ZipArchive::new(File::open(jar).unwrap()).unwrap();
    let mut names = Vec::new();
    for index in 0..jar.len() {
        let mut bytes = Vec::new();
        jar.by_index(index).unwrap().read_to_end(&mut bytes).unwrap();
        let Ok(class) = ClassFile::parse(&bytes) else { continue };
        let path = folder.join(format!("{}.class", class.name));
        if class.name != "module-info" && !path.exists() {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, instrument(&class, &bytes)).unwrap();
            names.push(class.name.replace('/', "."));
        }
    }
    names
}
