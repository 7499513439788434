//! What the gate must know of each method.

use std::collections::HashMap;
use std::sync::LazyLock;

use prost::Message;
use prost_types::FileDescriptorSet;

use super::survey::{Layout, Types};
use crate::server::grpc::access::Role;
use crate::server::grpc::proto::DESCRIPTOR;

/// Every other method needs an admin, so a new one is closed until it is listed here.
const FOR_USERS: [&str; 22] = [
    "Count",
    "WatchCount",
    "BatchCount",
    "CountMany",
    "StreamSolutions",
    "Find",
    "Sample",
    "CountBySquare",
    "Estimate",
    "ReadProblems",
    "Generate",
    "Check",
    "CreateJob",
    "GetJob",
    "ListJobs",
    "WatchJob",
    "CancelJob",
    "ResumeJob",
    "ExportJob",
    "GetCacheStats",
    "CheckCache",
    "ExportCache",
];
/// grpcurl needs reflection to ask for health, and it tells only what the proto files do.
const REFLECTION: [&str; 2] = [
    "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
    "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
];

pub struct Method {
    /// For metrics and logs. It is never a caller's own text.
    pub name: String,
    /// None if it is open to all.
    pub role: Option<Role>,
    /// Whether it counts against the bound on streams.
    pub is_stream: bool,
    /// Whether the client may be silent between messages, as it waits for their answers.
    pub may_pause: bool,
    /// None for reflection, whose requests are small and hold no list, and for an unknown method.
    pub request: Option<Layout>,
}

impl Method {
    pub fn at(path: &str) -> &'static Self {
        static KNOWN: LazyLock<HashMap<String, Method>> = LazyLock::new(known);
        static UNKNOWN: LazyLock<Method> =
            LazyLock::new(|| Method::new("unknown", Some(Role::User)));
        KNOWN.get(path).unwrap_or(&UNKNOWN)
    }

    fn new(name: &str, role: Option<Role>) -> Self {
        let may_pause = name == "BatchCount";
        Self { name: name.to_owned(), role, is_stream: false, may_pause, request: None }
    }
}

fn known() -> HashMap<String, Method> {
    let reflection = REFLECTION.map(|path| (path.to_owned(), Method::new("Reflection", None)));
    let mut methods = HashMap::from(reflection);
    let sets = [DESCRIPTOR, tonic_health::pb::FILE_DESCRIPTOR_SET].concat();
    let files = FileDescriptorSet::decode(&*sets).expect("they were compiled with the program");
    let types = Types::of(&files);
    for file in &files.file {
        for service in &file.service {
            for method in &service.method {
                let name = method.name();
                let mut known = if service.name() == "Health" {
                    Method::new(&format!("Health.{name}"), None)
                } else {
                    let role = if FOR_USERS.contains(&name) { Role::User } else { Role::Admin };
                    // WatchCount is bounded as Count is, so that its hits are served under overload.
                    let is_stream = (method.client_streaming() || method.server_streaming())
                        && name != "WatchCount";
                    Method { is_stream, ..Method::new(name, Some(role)) }
                };
                known.request = Some(types.layout(method.input_type()));
                methods.insert(format!("/{}.{}/{name}", file.package(), service.name()), known);
            }
        }
    }
    methods
}
