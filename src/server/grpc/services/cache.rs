//! CacheService: statistics, checks, export, import and backup.

use futures::{StreamExt, TryStreamExt};
use tonic::{Request, Response, Status, Streaming};

use super::call::{Replies, Reply};
use super::service::Service;
use crate::server::engine::Engine;
use crate::server::grpc::proto::cache_service_server::CacheService;
use crate::server::grpc::proto::*;
use crate::server::grpc::status::reason_of;
use crate::server::values::{self, Reason};

#[tonic::async_trait]
impl CacheService for Service {
    async fn get_cache_stats(
        &self,
        _: Request<GetCacheStatsRequest>,
    ) -> Reply<GetCacheStatsResponse> {
        let Engine { admin, cache, compute, store, .. } = &*self.engine;
        let contents = admin.contents().await?;
        Ok(Response::new(GetCacheStatsResponse {
            path: store.path().display().to_string(),
            size_bytes: contents.size_bytes,
            max_size_bytes: admin.max_size,
            counts: contents.counts,
            board_lists: contents.board_lists,
            finds: contents.finds,
            imported: contents.imported,
            conflicts: contents.conflicts,
            checkpoints: contents.checkpoints,
            jobs: contents.jobs,
            cpu_seconds: contents.cpu_seconds,
            hits: cache.hits.get(),
            misses: cache.misses.get(),
            computations: compute.computations.get(),
        }))
    }

    async fn check_cache(&self, request: Request<CheckCacheRequest>) -> Reply<CheckCacheResponse> {
        let (call, _) = self.begin(request);
        let check = call.in_time(self.engine.admin.check()).await?;
        Ok(Response::new(CheckCacheResponse {
            rows_checked: check.rows_checked,
            fault_count: check.fault_count,
            faults: check.faults,
        }))
    }

    type ExportCacheStream = Replies<ExportCacheResponse>;

    async fn export_cache(
        &self,
        request: Request<ExportCacheRequest>,
    ) -> Reply<Self::ExportCacheStream> {
        let (call, _) = self.begin(request);
        let chunks =
            call.stream(self, |engine, chunks| async move { engine.admin.export(&chunks).await });
        Ok(Response::new(chunks.map_ok(|data| ExportCacheResponse { data }).boxed()))
    }

    type BackupCacheStream = Replies<BackupCacheResponse>;

    async fn backup_cache(
        &self,
        request: Request<BackupCacheRequest>,
    ) -> Reply<Self::BackupCacheStream> {
        let (call, _) = self.begin(request);
        let chunks =
            call.stream(self, |engine, chunks| async move { engine.admin.back_up(&chunks).await });
        Ok(Response::new(chunks.map_ok(|data| BackupCacheResponse { data }).boxed()))
    }

    async fn import_cache(
        &self,
        request: Request<Streaming<ImportCacheRequest>>,
    ) -> Reply<ImportCacheResponse> {
        let (call, messages) = self.begin(request);
        let chunks = messages.map_ok(|message| message.data).map_err(upload_error);
        let imported = call.in_time(self.engine.admin.import(chunks)).await?;
        Ok(Response::new(ImportCacheResponse {
            imported: imported.added,
            already_present: imported.already_present,
        }))
    }
}

/// Why the messages of an import stopped coming. A refusal by this server keeps its reason.
fn upload_error(status: Status) -> values::Error {
    match reason_of(&status) {
        Some(reason) => reason.because(status.message()),
        None => {
            Reason::InvalidExport.because(format!("the upload broke off: {}", status.message()))
        }
    }
}
