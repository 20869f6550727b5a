//! comp
