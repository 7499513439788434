pub mod class;
pub mod list;
pub mod lister;
pub mod program;
pub mod writer;
