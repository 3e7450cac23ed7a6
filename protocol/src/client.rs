//! The worker's side of the protocol.

use std::time::Duration;

use canonball_findings::Cell;
use serde::{Serialize, de::DeserializeOwned};
use ureq::Agent;

use crate::{
    CELLS_PATH, CLAIM_PATH, COMPLETE_PATH, Cells, Claim, Claimed, Completed, Completion, Problem,
    Receipt, UPLOAD_PATH, Upload,
};

#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    /// Worth trying again.
    #[error("the server is not answering: {0}")]
    Unavailable(String),
    #[error("the server refused ({status}): {message}")]
    Refused { status: u16, message: String },
}

pub struct Client {
    agent: Agent,
    url: String,
}

impl Client {
    pub fn new(url: &str) -> Self {
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .timeout_global(Some(Duration::from_secs(30)))
            // A proxy from the environment has no way to a server on loopback.
            .proxy(None);
        Self { agent: config.build().into(), url: url.trim_end_matches('/').to_owned() }
    }

    pub fn upload(&self, upload: &Upload) -> Result<Receipt, ClientError> {
        self.post(UPLOAD_PATH, upload)
    }

    pub fn claim(&self, claim: &Claim) -> Result<Claimed, ClientError> {
        self.post(CLAIM_PATH, claim)
    }

    pub fn complete(&self, completion: &Completion) -> Result<Completed, ClientError> {
        self.post(COMPLETE_PATH, completion)
    }

    pub fn tabulate(&self, cells: &[Cell]) -> Result<(), ClientError> {
        self.post(CELLS_PATH, &Cells { cells: cells.to_vec() })
    }

    fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T, ClientError> {
        let unavailable = |error: ureq::Error| ClientError::Unavailable(error.to_string());
        let mut response =
            self.agent.post(format!("{}{path}", self.url)).send_json(body).map_err(unavailable)?;
        let status = response.status();
        if status.is_success() {
            return response.body_mut().read_json().map_err(unavailable);
        }
        let message = response
            .body_mut()
            .read_json()
            .map_or_else(|_| status.to_string(), |p: Problem| p.error);
        Err(if status.is_server_error() {
            ClientError::Unavailable(message)
        } else {
            ClientError::Refused { status: status.as_u16(), message }
        })
    }
}
