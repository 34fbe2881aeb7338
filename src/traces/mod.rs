//! Bytes in, a run out: the model of a run, and the two kinds of file that it is read from.

pub mod microbat;
pub mod recording;
pub mod replay;
pub mod trace;
