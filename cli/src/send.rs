//! `notify send`.

use candid::Principal;
use notify_types::{AppendResult, Audience, DeliveryResult, Done, Error, Event};

use crate::args::{SendArgs, Target};
use crate::connection::{CallError, Connection};
use crate::message::{Message, stdin};
use crate::outcome::Accepted;
use crate::report::{Report, hint};

const UNREAD_INPUT: &str = "standard input was not read, because a message was given. To send \
    both, give the message as --title. If the input is not for notify, add </dev/null";

pub async fn run(args: SendArgs, target: &Target) -> Result<Report, Report> {
    // The input comes first: to exit on a bad setting with it unread would kill the job that is
    // writing it.
    let Message { title, body, losses, left_input_unread } =
        Message::read(args.title, args.message)?;
    let mut connection = Connection::new(target)?;

    // With a key, a send whose answer never came can be run again.
    let key = args.key.unwrap_or_else(|| format!("{:032x}", rand::random::<u128>()));
    let event = Event {
        kind: args.kind,
        subject_ref: args.subject,
        title,
        body,
        link: args.link,
        level: args.level,
        idempotency_key: Some(key.clone()),
        ..Event::default()
    };
    let audience = match args.topic {
        Some(topic) => Audience::Topic(topic),
        None if args.to.is_empty() => Audience::Default,
        None => Audience::Recipients(args.to),
    };
    let mut delivery = deliver(&mut connection, audience.clone(), event.clone()).await;
    if let (Err(CallError::Refused(Error::Unauthorized { .. })), Some(producer)) =
        (&delivery, &target.producer)
    {
        delivery = match accept_delegation(&mut connection, producer).await {
            Ok(()) => deliver(&mut connection, audience, event).await,
            Err(failure) => Err(failure),
        };
    }
    if left_input_unread && stdin::may_hold_text().await {
        hint(UNREAD_INPUT);
    }
    match delivery {
        Ok(accepted) => Ok(Accepted { losses, ..accepted }.into()),
        Err(CallError::Refused(error)) => Err(error.into()),
        Err(CallError::Failed(cause)) => {
            let advice = format!("a retry with --key {key} cannot send it twice");
            Err(Report::failed(cause).with_note(&advice).with_field("key", key))
        }
    }
}

async fn accept_delegation(connection: &mut Connection, producer: &str) -> Result<(), CallError> {
    let accepted: Done = connection.update("accept_delegation", (producer,)).await?;
    accepted.map_err(CallError::Refused)
}

async fn deliver(
    connection: &mut Connection,
    audience: Audience,
    event: Event,
) -> Result<Accepted, CallError> {
    // One recipient goes by `append`, whose receipt says until when a row is held.
    if let Audience::Recipients(recipients) = &audience
        && let [recipient] = recipients[..]
    {
        let receipt: AppendResult = connection.update("append", (recipient, event)).await?;
        return Ok(receipt.map_err(CallError::Refused)?.into());
    }
    let delivery: DeliveryResult = connection.update("fan_out", (&audience, event)).await?;
    let mut accepted = Accepted::from(delivery.map_err(CallError::Refused)?);
    if let Audience::Topic(topic) = audience {
        // A mistyped topic is accepted like any other. The send stands whatever this answers.
        let members = connection.query("members", (topic, None::<Principal>)).await;
        accepted.empty_topic = members.is_ok_and(|members: Vec<Principal>| members.is_empty());
    }
    Ok(accepted)
}
