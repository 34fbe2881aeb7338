//! Values known while replaying.
