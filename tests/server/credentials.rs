//! Servers that want credentials, and ways to call them, for the tests of several files.

use futures::stream;
use prost::Message;
use tonic::{Request, Status};

use crate::calls::all;
use crate::support::{Home, Ran, Server};

// The tokens share a word, so that a test can search a log for all of them at once.
pub const USER: &str = "hunter2-of-a-user";
pub const ADMIN: &str = "hunter2-of-an-admin";
pub const WRONG: &str = "hunter2-of-nobody";

/// A home whose file "tokens" has `USER` and `ADMIN`.
pub fn home_with_tokens() -> Home {
    let home = Home::new();
    home.write("tokens", format!("# The team\nuser {USER}\nadmin {ADMIN}\n"));
    home
}

/// A server with tokens, TLS and client certificates, which logs all that it can. It needs openssl.
pub async fn guarded_server() -> Server {
    let home = home_with_tokens();
    home.make_certificates().await;
    let flags = "--tokens tokens --tls-cert server.pem --tls-key server.key --tls-client-ca ca.pem";
    home.launch(home.command(&format!("serve {flags}")).env("NQUEENS_LOG", "trace")).await
}

/// Checks whether a command succeeded, and that `words` are in its output or its log.
#[track_caller]
pub fn assert_says(output: Ran, succeeds: bool, words: &str) {
    let said = format!("{}{}", output.stdout, output.stderr);
    assert!((output.status == Some(0)) == succeeds && said.contains(words), "{words}: {output:?}");
}

/// The path of every method of the API.
pub fn paths() -> Vec<String> {
    let descriptors: &[u8] = tonic::include_file_descriptor_set!("nqueens_descriptor");
    let files = prost_types::FileDescriptorSet::decode(descriptors).unwrap().file;
    let mut paths = Vec::new();
    for service in files.into_iter().flat_map(|file| file.service) {
        for method in &service.method {
            paths.push(format!("/nqueens.v1.{}/{}", service.name(), method.name()));
        }
    }
    paths
}

/// Calls any method with an empty message.
pub async fn call(
    server: &Server,
    path: &str,
    authorization: Option<String>,
) -> Result<(), Status> {
    let mut request = Request::new(stream::iter([()]));
    if let Some(value) = authorization {
        request.metadata_mut().insert("authorization", value.parse().unwrap());
    }
    let mut client = tonic::client::Grpc::new(server.channel.clone());
    client.ready().await.unwrap();
    let codec = tonic_prost::ProstCodec::<(), ()>::default();
    all(client.streaming(request, path.parse().unwrap(), codec).await).await.map(drop)
}
