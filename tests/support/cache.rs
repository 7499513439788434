//! Short ways to look into a server's cache, and to put results there.

use futures::stream;
use tonic::{Code, Response, Status};

use super::calls::{Failure, all, empty, failure, in_mode};
use super::proto::*;
use super::seals;
use super::server::Server;
use super::waiting::poll_until;

/// A count as the cache has it.
#[derive(Debug, PartialEq)]
pub struct Stored {
    pub count: String,
    pub confirmations: u32,
}

impl Server {
    /// Whether the cache answers `request`. Any failure but a miss is a panic.
    pub async fn is_cached(&self, request: CountRequest) -> bool {
        match self.try_count(in_mode(CacheMode::Only, request)).await {
            Ok(response) => response.cached,
            missing => {
                assert_eq!(failure(missing), Failure::new(Code::NotFound, "NOT_CACHED"));
                false
            }
        }
    }

    /// Whether a checkpoint has a finished unit. Its page then begins with a list of witnesses.
    pub fn has_saved_a_unit(&self) -> bool {
        let sql = self.home.sql();
        let mut pages =
            sql.prepare("SELECT 1 FROM checkpoints WHERE substr(records, 1, 1) = x'0a'").unwrap();
        pages.exists([]).unwrap()
    }

    /// Waits until a checkpoint has a finished unit.
    pub async fn saves_a_unit(&self) {
        poll_until("a checkpoint", async || self.has_saved_a_unit()).await;
    }

    /// The cache's count of the empty board `n`, or the reason why it gives none.
    pub async fn stored(&self, n: i32) -> Result<Stored, String> {
        match self.try_count(in_mode(CacheMode::Only, empty(n))).await {
            Ok(response) => {
                let confirmations = response.provenance.unwrap().confirmations;
                Ok(Stored { count: response.count, confirmations })
            }
            refused => Err(failure(refused).reason),
        }
    }

    pub async fn stats(&self) -> GetCacheStatsResponse {
        self.cache().get_cache_stats(GetCacheStatsRequest {}).await.unwrap().into_inner()
    }

    pub async fn check(&self) -> CheckCacheResponse {
        self.cache().check_cache(CheckCacheRequest {}).await.unwrap().into_inner()
    }

    pub async fn export(&self) -> String {
        let pieces = all(self.cache().export_cache(ExportCacheRequest {}).await).await.unwrap();
        String::from_utf8(pieces.into_iter().flat_map(|piece| piece.data).collect()).unwrap()
    }

    pub async fn import(&self, export: &str) -> Result<ImportCacheResponse, Status> {
        let piece = |data: &[u8]| ImportCacheRequest { data: data.to_vec().into() };
        let pieces = Vec::from_iter(export.as_bytes().chunks(1000).map(piece));
        self.cache().import_cache(stream::iter(pieces)).await.map(Response::into_inner)
    }

    /// Makes the cache believe, with a valid checksum, that the empty board `n` has this `count`.
    pub async fn plant(&self, n: usize, count: u128, cpu_seconds: u64) {
        self.import(&seals::export_of(n, count, cpu_seconds)).await.unwrap();
    }
}
