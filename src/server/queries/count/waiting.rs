//! The items of a batch that wait for their counts. Items with one query share its computation.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::question::CountAnswer;
use crate::server::answers::Answered;
use crate::server::values::{Count, CountQuery, Error};

/// A query or an answer, with the caller's name for it.
pub struct BatchItem<T> {
    pub id: String,
    pub content: Result<T, Error>,
}

pub type AnsweredItems = Vec<BatchItem<Answered<Count>>>;

/// An item that has to be computed.
pub struct Miss {
    pub id: String,
    pub query: CountQuery,
}

/// Queries for which no item was waiting yet. They all take the same index, or none.
pub struct NewQueries {
    /// There is at least one.
    pub queries: Vec<Arc<CountQuery>>,
    /// How many queries like them wait, these included.
    pub waiting: usize,
}

/// A query with the answer that all its items get.
pub struct Finished {
    pub query: Arc<CountQuery>,
    pub answer: CountAnswer,
}

/// The ids of the items that wait for one query. Most queries have only one.
struct Ids {
    first: String,
    others: Vec<String>,
}

/// The items that wait, by their queries.
#[derive(Default)]
pub struct WaitingItems {
    ids: HashMap<Arc<CountQuery>, Ids>,
    /// How many queries wait, by the size of the index that they take.
    by_size_of_index: BTreeMap<Option<usize>, usize>,
    len: usize,
}

impl WaitingItems {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Adds `misses`, and gives the queries that now have to be computed.
    pub fn add(&mut self, misses: Vec<Miss>) -> Vec<NewQueries> {
        self.len += misses.len();
        let mut new = BTreeMap::<_, Vec<_>>::new();
        for Miss { id, query } in misses {
            match self.ids.entry(Arc::new(query)) {
                Entry::Occupied(ids) => ids.into_mut().others.push(id),
                Entry::Vacant(place) => {
                    let query = place.key().clone();
                    place.insert(Ids { first: id, others: Vec::new() });
                    new.entry(query.size_of_index()).or_default().push(query);
                }
            }
        }
        let mut groups = Vec::new();
        for (size, queries) in new {
            let waiting = self.by_size_of_index.entry(size).or_default();
            *waiting += queries.len();
            groups.push(NewQueries { queries, waiting: *waiting });
        }
        groups
    }

    /// Takes out the items that wait for the `finished` queries, each with its answer.
    pub fn answer(&mut self, finished: Vec<Finished>) -> AnsweredItems {
        let mut items = Vec::with_capacity(finished.len());
        for Finished { query, answer } in finished {
            let Some(Ids { first, others }) = self.ids.remove(&query) else { continue };
            self.len -= 1 + others.len();
            self.by_size_of_index.entry(query.size_of_index()).and_modify(|waiting| *waiting -= 1);
            let answers = std::iter::repeat_n(answer, 1 + others.len());
            let ids = std::iter::once(first).chain(others);
            items.extend(ids.zip(answers).map(|(id, content)| BatchItem { id, content }));
        }
        items
    }
}
