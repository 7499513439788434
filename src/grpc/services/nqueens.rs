//! NQueensService: questions about problems.

use futures::{StreamExt, TryStreamExt, stream};
use tokio::sync::{mpsc, oneshot};
use tonic::{Request, Response, Streaming};

use super::call::{Call, Replies, Reply};
use super::{Service, advice, request, response};
use crate::answers::Answered;
use crate::engine::Engine;
use crate::grpc::proto::n_queens_service_server::NQueensService;
use crate::grpc::proto::watch_count_response::Update;
use crate::grpc::proto::{self, *};
use crate::queries::{Batch, SampleQuery, StreamQuery};
use crate::solver::{self, PlanVersion, Tally};
use crate::values::{self, Client, CountQuery, requested_version};

async fn count(
    engine: &Engine,
    client: Client,
    query: CountQuery,
    watcher: Option<&mpsc::Sender<values::Progress>>,
) -> Result<CountResponse, values::Error> {
    let size = query.matrix.is_full().then(|| query.matrix.n());
    let counted = engine.counts.count(client, query, watcher).await;
    Ok(counted.map_err(|error| advice::for_count(size, error))?.into())
}

#[tonic::async_trait]
impl NQueensService for Service {
    async fn count(&self, request: Request<CountRequest>) -> Reply<CountResponse> {
        let (call, request) = Call::of(request);
        let counted = count(&self.engine, call.client, request::count(request)?, None);
        Ok(Response::new(call.in_time(counted).await?))
    }

    type WatchCountStream = Replies<WatchCountResponse>;

    async fn watch_count(
        &self,
        request: Request<WatchCountRequest>,
    ) -> Reply<Self::WatchCountStream> {
        let (call, WatchCountRequest { request }) = Call::of(request);
        let (client, query) =
            (call.client, request::count(request.ok_or_else(|| request::missing("request"))?)?);
        let updates = call.stream(self, |engine, updates| async move {
            let (watcher, mut progress) = mpsc::channel(1);
            let count = async move { count(&engine, client, query, Some(&watcher)).await };
            let relay = async {
                while let Some(progress) = progress.recv().await {
                    let _ = updates.send(Update::Progress(progress.into())).await;
                }
            };
            let (counted, ()) = tokio::join!(count, relay);
            Ok(updates.send(Update::Response(counted?)).await?)
        });
        Ok(Response::new(updates.map_ok(|it| WatchCountResponse { update: Some(it) }).boxed()))
    }

    type BatchCountStream = Replies<BatchCountResponse>;

    async fn batch_count(
        &self,
        request: Request<Streaming<BatchCountRequest>>,
    ) -> Reply<Self::BatchCountStream> {
        let (call, items) = Call::of(request);
        let (client, idle_timeout) = (call.client, self.idle_timeout);
        // An unreadable message ends the input. The items before it are answered, and then the
        // call fails with its status.
        let (report, failure) = oneshot::channel();
        let items = stream::unfold((items, report), |(mut items, report)| async {
            match items.message().await {
                Ok(item) => item.map(|item| (request::batch_item(item), (items, report))),
                Err(status) => report.send(status).ok().and(None),
            }
        });
        let groups = call.stream(self, |engine, answers| async move {
            engine.counts.count_batch(client, items.boxed(), idle_timeout, &answers).await
        });
        let answers =
            groups.map_ok(|group| stream::iter(group).map(|it| Ok(it.into()))).try_flatten();
        let failure = stream::once(failure).filter_map(|status| async { status.ok().map(Err) });
        Ok(Response::new(answers.chain(failure).boxed()))
    }

    type StreamSolutionsStream = Replies<StreamSolutionsResponse>;

    async fn stream_solutions(
        &self,
        request: Request<StreamSolutionsRequest>,
    ) -> Reply<Self::StreamSolutionsStream> {
        let (call, request) = Call::of(request);
        let matrix = request::matrix(request.n, request.constraints)?;
        let (client, n, encoding) = (call.client, matrix.n(), request::encoding(request.encoding)?);
        let query = StreamQuery {
            matrix,
            tally: Tally::unique_if(request.unique),
            cache_mode: request::cache_mode(request.cache_mode)?,
            limit: request.limit,
            offset: request.offset,
            resume_token: request.resume_token,
            batch_size: response::batch_size(n, encoding),
        };
        let batches = call.stream(self, |engine, batches| async move {
            engine.streams.stream(client, query, &batches).await
        });
        let metrics = self.metrics.clone();
        let message = move |batch: Batch| {
            metrics.add_boards(batch.count);
            let (boards, packed) = response::boards(&batch, n, encoding);
            let Batch { count, first_index, resume_token, cached, .. } = batch;
            let board_count = count as u64;
            StreamSolutionsResponse {
                boards,
                packed,
                board_count,
                first_index,
                resume_token,
                cached,
            }
        };
        Ok(Response::new(batches.map_ok(message).boxed()))
    }

    async fn find(&self, request: Request<FindRequest>) -> Reply<FindResponse> {
        let (call, FindRequest { n, constraints, seed }) = Call::of(request);
        let found = self.engine.finds.find(call.client, request::problem(n, constraints)?, seed);
        let Answered { answer, cached } = call.in_time(found).await?;
        let (outcome, board) = match answer {
            solver::Outcome::Found(columns) => {
                let columns = columns.into_iter().map(u32::cast_signed).collect();
                (proto::Outcome::Found, Some(Board { columns, rows: Vec::new() }))
            }
            solver::Outcome::Impossible => (proto::Outcome::Impossible, None),
            solver::Outcome::Unknown => (proto::Outcome::Unknown, None),
        };
        Ok(Response::new(FindResponse { outcome: outcome.into(), board, cached }))
    }

    type SampleStream = Replies<SampleResponse>;

    async fn sample(&self, request: Request<SampleRequest>) -> Reply<Self::SampleStream> {
        let (call, request) = Call::of(request);
        let matrix = request::matrix(request.n, request.constraints)?;
        let (client, n, encoding) = (call.client, matrix.n(), request::encoding(request.encoding)?);
        let batch_size = response::batch_size(n, encoding);
        let query = SampleQuery::new(matrix, request.size.max(1), request.seed, batch_size);
        let batches = call.stream(self, |engine, batches| async move {
            engine.samples.sample(client, query, &batches).await
        });
        let metrics = self.metrics.clone();
        let message = move |batch: Batch| {
            metrics.add_boards(batch.count);
            let (boards, packed) = response::boards(&batch, n, encoding);
            let Batch { count, first_index, cached, .. } = batch;
            SampleResponse { boards, packed, board_count: count as u64, first_index, cached }
        };
        Ok(Response::new(batches.map_ok(message).boxed()))
    }

    async fn count_by_square(
        &self,
        request: Request<CountBySquareRequest>,
    ) -> Reply<CountBySquareResponse> {
        let (call, CountBySquareRequest { n, constraints }) = Call::of(request);
        let map = self.engine.heat_maps.heat_map(call.client, request::matrix(n, constraints)?);
        let map = call.in_time(map).await?;
        Ok(Response::new(CountBySquareResponse {
            counts: map.counts.iter().map(u128::to_string).collect(),
            count: map.total.to_string(),
            cached: map.cached,
        }))
    }

    async fn estimate(&self, request: Request<EstimateRequest>) -> Reply<EstimateResponse> {
        let (call, EstimateRequest { n, constraints, seed, effort, plan_version }) =
            Call::of(request);
        let (matrix, effort) = (request::matrix(n, constraints)?, request::effort(effort)?);
        let version = requested_version(plan_version)?.unwrap_or(PlanVersion::NEWEST);
        let estimated = self.engine.estimates.estimate(call.client, matrix, version, seed, effort);
        let estimated = call.in_time(estimated).await.map_err(advice::for_estimate)?;
        Ok(Response::new(EstimateResponse {
            count: Some(estimated.estimate.count.into()),
            cpu_seconds: Some(estimated.estimate.cpu_seconds.into()),
            sample_size: estimated.estimate.sample_size,
            shards: estimated.shards,
            kernel: estimated.kernel.to_string(),
        }))
    }
}
