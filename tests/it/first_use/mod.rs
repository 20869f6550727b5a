//! first_use
