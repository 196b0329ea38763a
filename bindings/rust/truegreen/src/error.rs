use std::fmt;

use crate::Status;

/// What a call that can fail returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call could not be made. It displays as a message that names the file and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    status: Status,
    message: String,
}

impl Error {
    pub(crate) fn new(status: Status, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    /// The kind of failure.
    pub fn status(&self) -> Status {
        self.status
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        // The library had no memory left for a message.
        if self.message.is_empty() {
            return write!(out, "{:?}", self.status);
        }
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
