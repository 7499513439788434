//! The admin's token of a server without `--tokens`, in a file that only its owner can read.
//!
//! The file is named for the server's exact address, and a client sends its token to that address alone:
//! another user may listen on the same port of another. `python/nqueens/_owner_token.py` reads it too.

use std::fs::{self, File};
use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use crate::user_files::{self, escaped, host};

/// Dropping it deletes the file.
pub struct TokenFile {
    /// Its lock tells a live server's file from a dead one's.
    _file: File,
    pub path: TempPath,
}

pub fn random() -> String {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the system has random numbers");
    hex::encode(bytes)
}

/// Of the server at `address`, if this user runs one there.
pub fn read(address: SocketAddr) -> Option<String> {
    fs::read_to_string(path_for(address)?).ok()
}

pub fn write(mut address: SocketAddr, token: &str) -> io::Result<TokenFile> {
    match address.ip() {
        IpAddr::V4(ip) if ip.is_unspecified() => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(ip) if ip.is_unspecified() => address.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    let path = path_for(address).ok_or_else(|| io::Error::other("there is no home folder"))?;
    let folder = path.parent().expect("it is in a folder");
    fs::create_dir_all(folder)?;
    delete_those_of_dead_servers(folder);
    // A temporary file is its owner's alone from the start. On Windows, all of the data folder is.
    let mut draft = NamedTempFile::new_in(folder)?;
    writeln!(draft, "{token}")?;
    let file = draft.persist(&path)?;
    // Without locks, dead servers' files stay, and do no harm.
    let _ = file.lock_shared();
    Ok(TokenFile { _file: file, path: TempPath::try_from_path(path)? })
}

fn path_for(address: SocketAddr) -> Option<PathBuf> {
    let name = format!("{}-{}", escaped(&address.ip().to_canonical().to_string()), address.port());
    Some(user_files::folder()?.join(format!("admin-tokens-{}", host())).join(name))
}

fn delete_those_of_dead_servers(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        // A newer file may be about to be locked.
        let age = entry.metadata().ok().and_then(|it| it.modified().ok()?.elapsed().ok());
        let is_free = || File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok());
        if age.is_some_and(|age| age.as_secs() >= 60) && is_free() {
            let _ = fs::remove_file(entry.path());
        }
    }
}
