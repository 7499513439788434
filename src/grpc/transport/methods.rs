//! What the gate must know of each method.

use std::collections::HashMap;
use std::sync::LazyLock;

use prost::Message;
use prost_types::FileDescriptorSet;

use super::tokens::Role;
use crate::grpc::proto::DESCRIPTOR;

const FOR_ADMINS: [&str; 5] =
    ["ImportCache", "BackupCache", "DeleteJob", "ListCalls", "CancelCall"];
/// grpcurl needs reflection to ask for health, and it tells only what the proto files do.
const OPEN: [(&str, &str); 4] = [
    ("/grpc.health.v1.Health/Check", "Health.Check"),
    ("/grpc.health.v1.Health/Watch", "Health.Watch"),
    ("/grpc.reflection.v1.ServerReflection/ServerReflectionInfo", "Reflection"),
    ("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", "Reflection"),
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
}

impl Method {
    pub fn at(path: &str) -> &'static Self {
        static KNOWN: LazyLock<HashMap<String, Method>> = LazyLock::new(known);
        static UNKNOWN: LazyLock<Method> =
            LazyLock::new(|| Method::new("unknown", Some(Role::User)));
        KNOWN.get(path).unwrap_or(&UNKNOWN)
    }

    fn new(name: &str, role: Option<Role>) -> Self {
        Self { name: name.to_owned(), role, is_stream: false, may_pause: name == "BatchCount" }
    }
}

fn known() -> HashMap<String, Method> {
    let mut methods =
        HashMap::from_iter(OPEN.map(|(path, name)| (path.to_owned(), Method::new(name, None))));
    let files = FileDescriptorSet::decode(DESCRIPTOR).expect("it was compiled with the program");
    for file in &files.file {
        for service in &file.service {
            for method in &service.method {
                let name = method.name();
                let role = if FOR_ADMINS.contains(&name) { Role::Admin } else { Role::User };
                // WatchCount is bounded as Count is, so that its hits are served under overload.
                let is_stream = (method.client_streaming() || method.server_streaming())
                    && name != "WatchCount";
                let path = format!("/{}.{}/{name}", file.package(), service.name());
                methods.insert(path, Method { is_stream, ..Method::new(name, Some(role)) });
            }
        }
    }
    methods
}
