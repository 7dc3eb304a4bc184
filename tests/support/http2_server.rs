//! An HTTP/2 server on loopback that fails every request in one way, frame by frame.

use h2::Reason;
use resilience::Verdict::{self, Busy, Fail, Retry, Stop};
use resilience_tests::closed_port;
use std::io;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// In place of a reply.
    Early(Ending),
    /// After the reply's headers and a part of its body.
    MidBody(Ending),
    NotHttp,
}

#[derive(Clone, Copy, Debug)]
pub enum Ending {
    Close,
    ResetSocket,
    ResetStream(Reason),
    GoAway { may_have_processed: bool, reason: Reason },
}

/// Each fault, with the verdicts of `transient` and `unsent`.
pub const FAULTS: [(Fault, (Verdict, Verdict)); 16] = {
    use Ending::{Close, GoAway, ResetSocket, ResetStream};
    use Fault::{Early, MidBody, NotHttp};
    const GRACEFUL: Reason = Reason::NO_ERROR;
    const BROKEN: Reason = Reason::INTERNAL_ERROR;
    [
        (Early(Close), (Retry, Fail)),
        (Early(ResetSocket), (Retry, Fail)),
        (Early(ResetStream(BROKEN)), (Retry, Fail)),
        (Early(ResetStream(Reason::CANCEL)), (Retry, Fail)),
        (Early(ResetStream(Reason::ENHANCE_YOUR_CALM)), (Busy, Fail)),
        (Early(ResetStream(Reason::INADEQUATE_SECURITY)), (Fail, Fail)),
        (Early(ResetStream(Reason::REFUSED_STREAM)), (Retry, Retry)),
        (Early(GoAway { may_have_processed: false, reason: GRACEFUL }), (Retry, Retry)),
        (Early(GoAway { may_have_processed: false, reason: BROKEN }), (Retry, Retry)),
        (Early(GoAway { may_have_processed: true, reason: GRACEFUL }), (Retry, Fail)),
        (Early(GoAway { may_have_processed: true, reason: BROKEN }), (Retry, Fail)),
        (MidBody(Close), (Retry, Fail)),
        (MidBody(ResetSocket), (Retry, Fail)),
        (MidBody(ResetStream(BROKEN)), (Retry, Fail)),
        // The reply shows that the request was processed, whatever the server says afterwards.
        (MidBody(ResetStream(Reason::REFUSED_STREAM)), (Retry, Fail)),
        (NotHttp, (Stop, Stop)),
    ]
};

// The frame types of RFC 9113, section 6.
const DATA: u8 = 0;
const HEADERS: u8 = 1;
const RST_STREAM: u8 = 3;
const SETTINGS: u8 = 4;
const PING: u8 = 6;
const GOAWAY: u8 = 7;

/// Returns the server's URL.
pub fn start(fault: Fault) -> String {
    let listener = closed_port().listen(8).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        loop {
            tokio::spawn(serve(listener.accept().await.unwrap().0, fault));
        }
    });
    url
}

async fn serve(mut socket: TcpStream, fault: Fault) -> io::Result<()> {
    const PREFACE_LENGTH: usize = 24;
    socket.read_exact(&mut [0; PREFACE_LENGTH]).await?;
    let (Fault::Early(ending) | Fault::MidBody(ending)) = fault else {
        receive(&mut socket, HEADERS).await?;
        socket.write_all(b"220 mail server ready\r\n").await?;
        return drain(socket).await;
    };
    send(&mut socket, SETTINGS, 0, 0, &[]).await?;
    loop {
        let stream = receive(&mut socket, HEADERS).await?;
        if let Fault::MidBody(_) = fault {
            const END_HEADERS: u8 = 4;
            const STATUS_200: u8 = 0x88;
            send(&mut socket, HEADERS, END_HEADERS, stream, &[STATUS_200]).await?;
            send(&mut socket, DATA, 0, stream, &[0]).await?;
            // The answer to a ping shows that the client has read the frames before it.
            send(&mut socket, PING, 0, 0, &[0; 8]).await?;
            receive(&mut socket, PING).await?;
        }
        match ending {
            Ending::ResetStream(reason) => {
                send(&mut socket, RST_STREAM, 0, stream, &u32::from(reason).to_be_bytes()).await?;
                continue;
            }
            Ending::ResetSocket => return socket.set_zero_linger(),
            Ending::GoAway { may_have_processed, reason } => {
                let last_stream = if may_have_processed { stream } else { 0 };
                let payload = [last_stream, reason.into()].map(u32::to_be_bytes).concat();
                send(&mut socket, GOAWAY, 0, 0, &payload).await?;
            }
            Ending::Close => {}
        }
        socket.shutdown().await?;
        return drain(socket).await;
    }
}

/// Closing a socket with unread bytes would reset it.
async fn drain(mut socket: TcpStream) -> io::Result<()> {
    socket.read_to_end(&mut Vec::new()).await.map(drop)
}

/// Reads up to the next frame of this type, and returns its stream.
async fn receive(socket: &mut TcpStream, wanted: u8) -> io::Result<u32> {
    loop {
        let (length_and_type, _flags) = (socket.read_u32().await?, socket.read_u8().await?);
        let stream = socket.read_u32().await?;
        socket.read_exact(&mut vec![0; (length_and_type >> 8) as usize]).await?;
        if length_and_type as u8 == wanted {
            return Ok(stream);
        }
    }
}

async fn send(to: &mut TcpStream, kind: u8, flags: u8, stream: u32, data: &[u8]) -> io::Result<()> {
    let length = (data.len() as u32).to_be_bytes();
    to.write_all(&[&length[1..], &[kind, flags], &stream.to_be_bytes(), data].concat()).await
}
