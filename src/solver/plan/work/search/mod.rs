pub mod subtrees;
pub mod tree;
