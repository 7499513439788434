//! Feeds the rows of a batch to a server, and writes them back in order with their answers.
//!
//! ```text
//! input ──▶ Feeder ──▶ queue ──▶ Printer ──▶ standard output
//!        (own thread)       (command's task)
//! ```
//!
//! Reading has a thread of its own because it may wait for a pipe. The queue keeps the rows in
//! order while the server works on them. It is bounded, so memory stays flat for any length of
//! input. `batch` and `check --answers` each bring a feeder and a printer that make their calls.

use std::io::{self, Stdout};
use std::thread::{self, JoinHandle};

use futures::FutureExt;
use tokio::sync::mpsc;

use super::failure::Failure;
use super::input::Input;
use crate::notation::Conventions;
use crate::notation::batch::{Columns, Reader, Row, Writer};

/// The feeder's end of the queue. An error of reading takes its turn after the rows before it.
pub type Queue<Entry> = mpsc::Sender<io::Result<Entry>>;

/// Nobody receives what the feeder sends any longer, so reading should stop.
pub struct Closed;

impl<T> From<mpsc::error::SendError<T>> for Closed {
    fn from(_: mpsc::error::SendError<T>) -> Self {
        Self
    }
}

/// Turns rows into entries of the queue. Its methods run on the reading thread, and may block.
pub trait Feeder: Send + 'static {
    /// One row or several, with all that the printer needs to write them back.
    type Entry: Send + 'static;

    /// Takes the `row` that has just come from `reader`.
    fn feed(&mut self, row: Row, reader: &Reader, queue: &Queue<Self::Entry>)
    -> Result<(), Closed>;

    /// Queues any rows that it has held back, since no more will come.
    fn finish(&mut self, _queue: &Queue<Self::Entry>) -> Result<(), Closed> {
        Ok(())
    }
}

/// Takes entries from the queue, and writes their rows back once the server has answered them.
pub trait Printer {
    /// An entry of the queue, with its answers.
    type Answered;

    const FLUSH: Flush;

    /// Waits for the next entry and its answers. It returns None at the end of the input.
    async fn next(&mut self) -> Result<Option<Self::Answered>, Failure>;

    fn write(&mut self, entry: Self::Answered, out: &mut Writer<Stdout>) -> Result<(), Failure>;
}

/// When buffered rows go out. The program that writes the input may be waiting for them.
#[derive(PartialEq)]
pub enum Flush {
    /// Whenever the next entry is not ready. This suits entries of one row.
    BeforeWaiting,
    /// After each entry. This suits entries of many rows.
    AfterEachEntry,
}

/// Reads the start of a batch, which shows its format.
pub fn open(input: Input, columns: Columns, conventions: Conventions) -> Result<Reader, Failure> {
    let Input { name, bytes, is_pipe } = input;
    Reader::new(bytes, is_pipe, columns, conventions)
        .map_err(|error| Failure::BadInput(format!("{name}: {error}")))
}

/// A batch that is being read, and the output that its rows go back to.
pub struct Pipeline {
    /// The thread that reads. It ends with the reader's notes.
    reading: JoinHandle<Vec<String>>,
    out: Writer<Stdout>,
}

impl Pipeline {
    /// Starts the thread that gives each row of `reader` to `feeder`.
    pub fn start<F: Feeder>(
        mut reader: Reader,
        mut feeder: F,
        queue: Queue<F::Entry>,
    ) -> io::Result<Self> {
        let out = reader.writer(io::stdout())?;
        let reading = thread::spawn(move || {
            // Reading is cut short only by a failure, which the command reports itself.
            let _ = feed_all(&mut reader, &mut feeder, &queue);
            reader.notes()
        });
        Ok(Self { reading, out })
    }

    /// Writes the rows back, up to the end of the input or the first failure.
    pub async fn write_back<P: Printer>(&mut self, printer: &mut P) -> Result<(), Failure> {
        loop {
            let next = match P::FLUSH {
                Flush::BeforeWaiting => self.flush_if_waiting(printer.next()).await?,
                Flush::AfterEachEntry => printer.next().await,
            };
            let Some(entry) = next? else { return Ok(()) };
            printer.write(entry, &mut self.out)?;
            if P::FLUSH == Flush::AfterEachEntry {
                self.flush()?;
            }
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// What to tell the user about the lines and columns that were not read. Call it only once all
    /// rows are written: after a failure, the reading thread may still be waiting for a pipe.
    pub fn notes(self) -> Vec<String> {
        self.reading.join().unwrap_or_default()
    }

    /// Awaits `next`. If it is not ready, the rows so far go out first.
    async fn flush_if_waiting<T>(&mut self, next: impl Future<Output = T>) -> io::Result<T> {
        let mut next = std::pin::pin!(next);
        if let Some(ready) = next.as_mut().now_or_never() {
            return Ok(ready);
        }
        self.flush()?;
        Ok(next.await)
    }
}

/// Feeds the rows, up to the end of the input or the first error of reading.
fn feed_all<F: Feeder>(
    reader: &mut Reader,
    feeder: &mut F,
    queue: &Queue<F::Entry>,
) -> Result<(), Closed> {
    while let Some(row) = reader.next() {
        match row {
            Ok(row) => feeder.feed(row, reader, queue)?,
            Err(error) => {
                feeder.finish(queue)?;
                return Ok(queue.blocking_send(Err(error))?);
            }
        }
    }
    feeder.finish(queue)
}
