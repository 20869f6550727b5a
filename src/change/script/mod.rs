//! Scripts, function by function.
