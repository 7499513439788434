//! The admin's token of a server without `--tokens`, in a file that only its owner can read.
//!
//! The file is named for the server's exact address, and a client sends its token to that address
//! alone, since another user may listen on the same port of another address.
//! `python/nqueens/_owner_token.py` reads the file too.

use std::fs::{self, File};
use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use crate::server::system::user_files::{DataFolder, escaped};
use crate::server::values::provenance::HOST;

const TOKEN_BYTES: usize = 32;

/// A running server's token file. Dropping it deletes the file.
pub struct TokenFile {
    /// Its lock tells a live server's file from a dead one's.
    _file: File,
    pub path: TempPath,
}

/// A new token, in hexadecimal digits.
pub fn random() -> String {
    let mut bytes = [0; TOKEN_BYTES];
    getrandom::fill(&mut bytes).expect("the system has random numbers");
    hex::encode(bytes)
}

/// The token of the server at `address`, if this user runs one there.
pub fn read(address: SocketAddr) -> Option<String> {
    let data = DataFolder::find()?;
    let read_in = |folder: PathBuf| fs::read_to_string(folder.join(name_for(address))).ok();
    read_in(data.tokens()).or_else(|| read_in(data.tokens_of(&HOST)))
}

/// Saves the token of the server at `address`. One that listens on all addresses is filed under
/// loopback, where its owner calls it.
pub fn write(mut address: SocketAddr, token: &str) -> io::Result<TokenFile> {
    match address.ip() {
        IpAddr::V4(ip) if ip.is_unspecified() => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(ip) if ip.is_unspecified() => address.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    let data = DataFolder::find().ok_or_else(|| io::Error::other("there is no home folder"))?;
    let folder = &data.tokens();
    let path = folder.join(name_for(address));
    fs::create_dir_all(folder)?;
    note_device(folder)?;
    delete_those_of_dead_servers(folder);
    // Only its owner can read a temporary file, from the start. On Windows, that holds for the
    // whole data folder.
    let mut draft = NamedTempFile::new_in(folder)?;
    writeln!(draft, "{token}")?;
    let file = draft.persist(&path)?;
    // Without locks, dead servers' files stay, and do no harm.
    let _ = file.lock_shared();
    Ok(TokenFile { _file: file, path: TempPath::try_from_path(path)? })
}

fn name_for(address: SocketAddr) -> String {
    format!("{}-{}", escaped(&address.ip().to_canonical().to_string()), address.port())
}

/// Records the number of the folder's device, for Python. This machine may lend its disk to others,
/// and Python cannot tell a local disk from a mounted one. But through a mount, the device has
/// another number.
#[cfg(unix)]
fn note_device(folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::MetadataExt;

    let path = folder.join(".device");
    let device = folder.metadata()?.dev().to_string();
    if fs::read_to_string(&path).is_ok_and(|noted| noted == device) {
        return Ok(());
    }
    fs::write(path, device)
}

#[cfg(not(unix))]
fn note_device(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Deletes the token files that no live server has locked.
fn delete_those_of_dead_servers(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let path = entry.path();
        // A file under a minute old may be one that its server is about to lock.
        let age = entry.metadata().ok().and_then(|it| it.modified().ok()?.elapsed().ok());
        let is_free = || File::open(&path).is_ok_and(|file| file.try_lock().is_ok());
        if age.is_some_and(|age| age.as_secs() >= 60) && is_token_file(&path) && is_free() {
            let _ = fs::remove_file(path);
        }
    }
}

/// Whether both its name and its content are as `write` makes them.
fn is_token_file(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let address = name.rsplit_once('-').and_then(|(ip, port)| {
        Some(SocketAddr::new(ip.replace("%3A", ":").parse().ok()?, port.parse().ok()?))
    });
    let is_token =
        |text: String| hex::decode(text.trim_end()).is_ok_and(|it| it.len() == TOKEN_BYTES);
    address.is_some() && path.is_file() && fs::read_to_string(path).is_ok_and(is_token)
}
