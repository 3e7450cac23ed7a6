//! Campaigns, and the agent that runs them for a server. Threads do the work, and nothing here is asynchronous.

mod agent;
mod campaign;

pub use agent::{Agent, RequiredGpu};
pub use campaign::{LocalSink, Plan, Seeds, Target, run};
