//! Reads the values of flags: numbers, sizes and times.

use std::num::{NonZeroU32, NonZeroUsize};
use std::time::Duration;

use bytesize::ByteSize;

pub fn at_least_one(text: &str) -> Result<usize, &'static str> {
    text.parse().map(NonZeroUsize::get).map_err(|_| "expected a whole number from 1")
}

/// Reads a size such as `512MiB`, in bytes.
pub fn size(text: &str) -> Result<u64, String> {
    let size = text.parse::<ByteSize>().map_err(|_| "expected a size such as 512MiB or 2GiB")?;
    Ok(size.as_u64())
}

/// Reads a time above zero. A bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    let seconds = || Duration::try_from_secs_f64(text.parse().ok()?).ok();
    match seconds().or_else(|| humantime::parse_duration(text).ok()) {
        Some(Duration::ZERO) => Err("the time must be more than zero".to_owned()),
        Some(duration) => Ok(duration),
        None => Err("expected a time such as 500ms, 30s or 2h".to_owned()),
    }
}

/// Writes a default time for the help, in a form that `duration` reads back.
pub fn shown(duration: Duration) -> String {
    humantime::format_duration(duration).to_string()
}

/// Reads any number from 1. Which versions there are is for the server to say, since it may be
/// newer than this program.
pub fn plan_version(text: &str) -> Result<u32, &'static str> {
    text.parse().map(NonZeroU32::get).map_err(|_| "expected a whole number from 1")
}
