//! The messages that servers and workers exchange through the broker.

tonic::include_proto!("nqueens.cluster.v1");
