//! What the server needs of the operating system: files, disks, memory limits and host names.

pub mod durable;
pub mod file_system;
pub mod loopback;
pub mod memory_limit;
pub mod pem;
pub mod user_files;
