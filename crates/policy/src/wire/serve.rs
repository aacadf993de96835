//! The line protocol of `guard serve`.

use serde::Serialize;
use serde_json_borrow::Value;

use super::{RequestError, field, parse};
use crate::{Policy, Verdict};

const PROTOCOL: &str = "shepherd/1";

/// The line that a server prints before it reads.
pub const READY_LINE: &str = r#"{"protocol":"shepherd/1","ready":true}"#;

#[derive(Serialize)]
struct Response<'a> {
    protocol: &'static str,
    request_id: Option<&'a str>,
    ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Failure>,
}

#[derive(Serialize)]
struct Failure {
    code: &'static str,
    message: String,
}

fn failure(code: &'static str, message: impl ToString) -> Failure {
    Failure { code, message: message.to_string() }
}

impl Policy {
    /// Appends the answer to one request line, with its newline, to `out`.
    pub fn serve(&self, line: &[u8], out: &mut Vec<u8>) -> serde_json::Result<()> {
        let envelope = parse(line);
        let (request_id, outcome) = match &envelope {
            Ok(envelope) => {
                (request_id(envelope), payload(envelope).map(|payload| self.eval_value(payload)))
            }
            Err(error @ RequestError::TooLarge) => (None, Err(failure("request_too_large", error))),
            Err(error) => (None, Err(failure("malformed_json", error))),
        };
        let (result, error) = match outcome {
            Ok(verdict) => (Some(verdict), None),
            Err(failure) => (None, Some(failure)),
        };
        serde_json::to_writer(
            &mut *out,
            &Response { protocol: PROTOCOL, request_id, ok: error.is_none(), result, error },
        )?;
        out.push(b'\n');
        Ok(())
    }
}

fn request_id<'a>(envelope: &'a Value<'a>) -> Option<&'a str> {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._:-".contains(&byte);
    field(envelope, "request_id")?
        .as_str()
        .filter(|id| (1..=128).contains(&id.len()) && id.bytes().all(allowed))
}

fn payload<'a>(envelope: &'a Value<'a>) -> Result<&'a Value<'a>, Failure> {
    let parts = ["protocol", "request_id", "op", "payload"].map(|key| field(envelope, key));
    let [Some(protocol), Some(_), Some(op), Some(payload)] = parts else {
        return Err(failure(
            "invalid_envelope",
            "a request is an object with protocol, request_id, op and payload",
        ));
    };
    if protocol.as_str() != Some(PROTOCOL) {
        Err(failure("unsupported_protocol", "the protocol is shepherd/1"))
    } else if request_id(envelope).is_none() {
        Err(failure(
            "invalid_request_id",
            "an id is 1 to 128 of A-Z, a-z, 0-9, `.`, `_`, `:` and `-`",
        ))
    } else if op.as_str() != Some("guard.eval") {
        Err(failure("unsupported_operation", "the only operation is guard.eval"))
    } else {
        Ok(payload)
    }
}
