//! Opens a cache as far as it can be: for writing, for reading alone, or as an empty one.

use std::path::Path;

use rusqlite::Connection;

use super::access::Access;
use super::claim::Claim;
use super::open::open;
use super::sharing::Sharing;
use crate::server::store::error::Fault;
use crate::server::system::durable;

/// What opening a cache gives.
pub struct Opened {
    pub access: Access,
    /// The connection for writing, or why there is none.
    pub writable: Result<Writable, Fault>,
    pub claim: Option<Claim>,
}

/// The connection for writing, and the terms on which it was opened.
pub struct Writable {
    pub connection: Connection,
    pub sharing: Sharing,
}

impl Opened {
    /// Creates or migrates the file if need be. One that cannot be written is opened for reading.
    pub fn to_write(path: &Path) -> Result<Self, Fault> {
        match Self::try_to_write(path, Sharing::of(path)) {
            Err(fault @ Fault::Unwritable(_)) => {
                let access = Access::without_writing(path)?;
                tracing::warn!("{}; nothing will be stored", fault.clone().at(path));
                Ok(Self { access, writable: Err(fault), claim: None })
            }
            opened => opened,
        }
    }

    fn try_to_write(path: &Path, sharing: Sharing) -> Result<Self, Fault> {
        std::fs::create_dir_all(durable::folder_of(path))?;
        let claim = sharing.claim(path)?;
        let connection = open(path, sharing, None)?;
        let writable = Ok(Writable { connection, sharing });
        Ok(Self { access: Access::Live(sharing), writable, claim })
    }

    /// Neither creates the file nor migrates it.
    pub fn to_read(path: &Path) -> Result<Self, Fault> {
        let sharing = Sharing::of(path);
        let writable = Err(Fault::Unwritable("it was opened to be read".to_owned()));
        if !path.exists() {
            return Ok(Self { access: Access::Absent, writable, claim: None });
        }
        match sharing.claim(path) {
            Ok(claim) => Ok(Self { access: Access::to_read(path, sharing)?, writable, claim }),
            Err(Fault::Unwritable(_)) => {
                Ok(Self { access: Access::without_writing(path)?, writable, claim: None })
            }
            Err(fault) => Err(fault),
        }
    }
}
