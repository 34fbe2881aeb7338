//! A build that checks its formatting would refuse a file that its own formatter has not laid out.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{GenerateRequest, Generated};
use crate::base::progress::{Cancelled, Progress};
use crate::base::text;
use crate::run::build::Build;
use crate::run::resolved;
use crate::sources::config::Config;

/// A formatter that fails costs only a warning, as the tests are written by then.
pub fn format_written(
    generated: &mut Generated,
    request: &GenerateRequest,
    progress: &dyn Progress,
) -> Result<()> {
    let mut batches: Vec<((Build, &str), Vec<PathBuf>)> = Vec::new();
    for file in generated.written().map(|(path, _)| resolved(path)) {
        let options = request.build.clone().or(&Config::above(&file)?.build);
        let Some(build) = Build::around(&file, &options) else { continue };
        let Some(formatter) = build.formatting_goal(&file).map(|goal| (build, goal)) else {
            continue;
        };
        match batches.iter_mut().find(|(known, _)| *known == formatter) {
            Some((_, files)) => files.push(file),
            None => batches.push((formatter, vec![file])),
        }
    }
    for ((build, goal), files) in batches {
        match apply(&build, goal, &Vec::from_iter(files.iter().map(PathBuf::as_path)), progress) {
            Ok(()) => {}
            Err(error) if error.is::<Cancelled>() => return Err(error),
            Err(error) => {
                generated.warnings.push(format!("the tests are not formatted: {error:#}"))
            }
        }
    }
    Ok(())
}

fn apply(build: &Build, goal: &str, files: &[&Path], progress: &dyn Progress) -> Result<()> {
    let written = files.iter().map(fs::read).collect::<Result<Vec<_>, _>>()?;
    for ((file, written), formatted) in
        files.iter().zip(written).zip(build.formatted(goal, files, progress)?)
    {
        // It may have been edited while the formatter ran.
        if formatted != written && fs::read(file)? == written {
            text::save(file, &formatted)?;
        }
    }
    Ok(())
}
