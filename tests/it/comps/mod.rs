//! comps
mod pixelmatch;
