//! The capture service: comp checks for a builder that can't be trusted with them, and their audit.
//!
//! `server` speaks HTTP, `session` holds what was captured, and `client` is the other end. `supervise`
//! is the host that starts a service and a builder, and believes only the audit.

mod audit;
mod client;
mod ledger;
mod protocol;
mod server;
mod session;
mod supervise;

pub use self::{
    audit::Audit, client::Client, protocol::Capability, server::serve, session::Session, supervise::supervise,
};
