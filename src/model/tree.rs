//! A folder's contents, by digest.
