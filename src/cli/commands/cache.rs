//! `nqueens cache`: inspects, copies and fills the cache.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use futures::TryStreamExt;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use crate::cli::connection::{Channel, Target};
use crate::cli::failure::Failure;
use crate::cli::input::Input;
use crate::cli::output::destination::Destination;
use crate::cli::output::json;
use crate::cli::output::progress::while_waiting;
use crate::cli::output::{self, human_seconds};
use crate::notation::{self, printable};
use crate::server::grpc::proto::cache_service_client::CacheServiceClient;
use crate::server::grpc::proto::{
    BackupCacheRequest, CheckCacheRequest, ExportCacheRequest, GetCacheStatsRequest,
    ImportCacheRequest, ImportCacheResponse,
};
use crate::server::store::{Adopted, Store, is_backup};

/// The bytes in one message of an import. With the message's own header, they fit any sensible
/// `--max-message-size`.
const CHUNK_BYTES: u64 = 15 << 10;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  nqueens cache backup monday.db
  nqueens cache export --out results.jsonl
  nqueens cache import results.jsonl --server http://127.0.0.1:50051")]
pub struct Cache {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    target: Target,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Say what the cache holds
    Stats {
        /// Print a JSON object
        #[arg(long)]
        json: bool,
    },
    /// Verify the file and every row's checksum; exit with 1 if there is a fault
    Check {
        /// Print a JSON object
        #[arg(long)]
        json: bool,
    },
    /// Write the results as JSON Lines; safe while a server uses the cache
    Export(Destination),
    /// Copy the whole cache, with its jobs and checkpoints; safe while a server uses it
    Backup {
        /// The copy, which serves as a cache. It may replace an earlier backup
        file: PathBuf,
    },
    /// Add the results of an export, all or none
    Import {
        /// The export, or - for standard input
        #[arg(default_value = "-")]
        file: PathBuf,
    },
    /// Add the results, checkpoints and jobs of another cache or of a backup, and leave that as it is
    Adopt {
        /// The other cache. No program may have it open
        file: PathBuf,
    },
}

type Client = CacheServiceClient<Channel>;

impl Cache {
    pub async fn run(self) -> Result<(), Failure> {
        match &self.action {
            Action::Export(destination) => destination.check()?,
            Action::Backup { file } => Destination::file(file.clone()).check_unless(is_backup)?,
            Action::Adopt { file } => return adopt(&self.target, file).await,
            _ => {}
        }
        let act = async |channel| {
            let mut client = Client::new(channel);
            match &self.action {
                Action::Stats { json } => stats(client, *json).await,
                Action::Check { json } => check(client, *json).await,
                Action::Export(destination) => {
                    let chunks = client.export_cache(ExportCacheRequest {}).await?.into_inner();
                    destination.save(chunks.map_ok(|chunk| chunk.data)).await
                }
                Action::Backup { file } => {
                    let chunks = client.backup_cache(BackupCacheRequest {}).await?.into_inner();
                    let chunks = chunks.map_ok(|it| it.data);
                    let copy = Destination::file(file.clone());
                    while_waiting("copying", copy.save(chunks)).await
                }
                Action::Import { file } => import(client, file).await,
                Action::Adopt { .. } => unreachable!("it needs no server"),
            }
        };
        match self.action {
            Action::Import { .. } => self.target.call(act).await,
            _ => self.target.call_to_read(act).await,
        }
    }
}

async fn stats(mut client: Client, as_json: bool) -> Result<(), Failure> {
    let stats = client.get_cache_stats(GetCacheStatsRequest {}).await?.into_inner();
    if as_json {
        return json::print("GetCacheStatsResponse", &stats);
    }
    let mut rows = vec![
        ("file", stats.path),
        ("size", format!("{} of {}", ByteSize(stats.size_bytes), ByteSize(stats.max_size_bytes))),
        ("counts", stats.counts.to_string()),
        ("board lists", stats.board_lists.to_string()),
        ("finds", stats.finds.to_string()),
        ("imported", stats.imported.to_string()),
        ("conflicts", stats.conflicts.to_string()),
        ("checkpoints", stats.checkpoints.to_string()),
        ("jobs", stats.jobs.to_string()),
        ("CPU time stored", human_seconds(stats.cpu_seconds)),
    ];
    // A server that this command started has seen no lookups.
    if stats.hits + stats.misses > 0 {
        rows.push(("since start", format!("{} hits, {} misses", stats.hits, stats.misses)));
    }
    output::print_table(&rows)
}

async fn check(mut client: Client, as_json: bool) -> Result<(), Failure> {
    let report = while_waiting("checking", client.check_cache(CheckCacheRequest {})).await?;
    let report = report.into_inner();
    if as_json {
        json::print("CheckCacheResponse", &report)?;
    } else {
        report.faults.iter().try_for_each(|fault| output::print(printable(fault)))?;
        output::print(format!(
            "{} rows checked, {} faults",
            report.rows_checked, report.fault_count
        ))?;
    }
    if report.fault_count == 0 { Ok(()) } else { Err(Failure::REPORTED_FAILURE) }
}

/// Works on the cache itself, with no server.
async fn adopt(target: &Target, file: &Path) -> Result<(), Failure> {
    let name = file.display();
    if !file.is_file() {
        return Err(Failure::BadInput(format!("{name} is not a file")));
    }
    let options = target.local_options("`cache adopt` reads a file of the cache's own machine")?;
    if !file.exists() {
        // The file was an earlier default cache, and finding today's default has just moved it.
        return Ok(());
    }
    let store = Store::open(&options.cache, options.max_cache_size)?;
    let adopted = while_waiting("adopting", store.adopt(file)).await;
    store.close().await;
    let Adopted { added, damaged } = adopted?;
    if damaged > 0 {
        output::note(format!("warning: {damaged} rows fail their checksums, and are of no use"));
    }
    output::print(format!("{added} rows added; {name} is as it was, and is no longer needed"))
}

/// Streams `file` to the server while a thread reads it.
async fn import(mut client: Client, file: &Path) -> Result<(), Failure> {
    let Input { name, bytes, .. } = Input::open(file).map_err(Failure::BadInput)?;
    let (sender, chunks) = mpsc::channel(64);
    // Windows shells turn an export into UTF-16 when they redirect it.
    let reading = tokio::task::spawn_blocking(move || -> Result<(), notation::ParseError> {
        Ok(send_chunks(notation::decode(bytes)?.bytes, &sender)?)
    });
    let importing = while_waiting("importing", client.import_cache(ReceiverStream::new(chunks)));
    // A failed read ends the stream early, and the server takes nothing from a cut export.
    let read = async {
        let outcome = reading.await.map_err(Failure::other)?;
        outcome.map_err(|error| Failure::BadInput(error.cause))
    };
    let imported = async { Ok(importing.await?.into_inner()) };
    // If both fail, the error of reading is the cause, so it comes first.
    let outcome = tokio::try_join!(biased; read, imported);
    let ((), ImportCacheResponse { imported, already_present }) =
        outcome.map_err(|failure| failure.map(|cause| format!("{name}: {cause}")))?;
    output::print(format!("{imported} imported, {already_present} already present"))
}

/// Sends all the `bytes`, or stops early if the call has ended.
fn send_chunks(mut bytes: impl Read, sender: &mpsc::Sender<ImportCacheRequest>) -> io::Result<()> {
    loop {
        let mut data = Vec::new();
        let length = bytes.by_ref().take(CHUNK_BYTES).read_to_end(&mut data)?;
        if length == 0 || sender.blocking_send(ImportCacheRequest { data: data.into() }).is_err() {
            return Ok(());
        }
    }
}
