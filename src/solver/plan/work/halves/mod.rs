pub mod layout;
pub mod shards;
