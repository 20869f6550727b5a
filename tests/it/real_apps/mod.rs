//! real_apps
