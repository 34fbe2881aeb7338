//! Everything that starts a process: the JDK, Git, the build tools, and tests under the recorder.

pub mod build;
mod cache;
mod checkout;
mod class_path;
mod code_page;
mod git;
pub mod jars;
mod jdk;
pub mod live;
mod load;
pub mod process;
pub mod recorder;
mod temporary;
#[cfg(test)]
pub mod verifier;
pub mod workbench;
pub mod worker;

pub use cache::{Cache, checksum};
pub use checkout::Checkout;
pub use class_path::set_class_path;
pub use code_page::spellable;
pub use git::{CloneFault, Repository, tracked_though_ignored};
pub use jdk::Jdk;
pub use load::{load, tree_at};
pub use recorder::confinement::resolved;
pub use temporary::temporary_folder;
