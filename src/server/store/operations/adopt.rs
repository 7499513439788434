//! Adds all that another cache holds to this one.

use std::path::Path;

use rusqlite::Connection;

use crate::server::store::error::Fault;
use crate::server::store::file::{self, Access, schema};
use crate::server::store::handle::Store;
use crate::server::store::tables::merge::{add_and_verify, count_damaged};
use crate::server::values::Error;

/// What was taken from another cache.
pub struct Adopted {
    pub added: usize,
    /// The rows that fail their checksums, and so were of no use.
    pub damaged: usize,
}

impl Store {
    /// Adds the results, checkpoints and jobs of the cache at `path`, all or none. That file stays
    /// as it is.
    pub async fn adopt(&self, path: &Path) -> Result<Adopted, Error> {
        let source = open_source(path, &self.path).map_err(|fault| fault.at(path))?;
        let damaged = count_damaged(&source).map_err(|fault| fault.at(path))?;
        let added = self.writer.write(move |own| add_and_verify(&source, own)).await;
        Ok(Adopted { added: added.map_err(|fault| fault.at(&self.path))?, damaged })
    }
}

/// Opens the cache at `path` alone, or without a lock if it cannot be written.
fn open_source(path: &Path, own: &Path) -> Result<Connection, Fault> {
    if file::is_same(path, own) {
        return Err(Fault::Unusable("it is the one that is in use".to_owned()));
    }
    let path = std::path::absolute(path)?;
    let source = match file::open_alone(&path) {
        Ok(source) if schema::version(&source)? == 0 => return Err(Fault::Foreign),
        Err(Fault::Locked) => {
            return Err(Fault::Unusable("it is open in another program".to_owned()));
        }
        Err(Fault::Unwritable(_)) => return Access::Frozen.reader(&path),
        source => source?,
    };
    schema::read_as_current(&source)?;
    Ok(source)
}
