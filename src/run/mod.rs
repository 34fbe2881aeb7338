//! Everything that starts a process: the JDK, Git, the build tools, and tests under the recorder.

pub mod build;
mod cache;
mod checkout;
mod git;
pub mod jars;
pub mod javac;
mod jdk;
pub mod process;
pub mod recorder;
mod temporary;
#[cfg(test)]
pub mod verifier;

pub use cache::{Cache, checksum};
pub use checkout::Checkout;
pub use git::Repository;
pub use jdk::Jdk;
pub use temporary::temporary_folder;
