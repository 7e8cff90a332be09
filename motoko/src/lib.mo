/// Sends notifications to a notify canister.
///
/// ```motoko
/// import Notify "mo:notify";
///
/// persistent actor class Shop(notify : Principal) {
///   let waiting = Notify.store();
///   transient let outbox = Notify.outbox<system>(waiting, notify, Notify.defaults);
///
///   public shared ({ caller }) func buy() : async () {
///     outbox.send<system>(caller, Notify.event("sold", "It is yours").withLink("/orders"));
///   };
/// };
/// ```

import Array "mo:core/Array";
import Nat "mo:core/Nat";
import Nat64 "mo:core/Nat64";
import Option "mo:core/Option";
import Principal "mo:core/Principal";
import Time "mo:core/Time";
import Outbox "Outbox";
import Store "Store";
import Types "Types";

module {
  public type Audience = Types.Audience;
  public type Event = Types.Event;
  public type Level = Types.Level;
  public type Service = Types.Service;

  public type Config = Outbox.Config;
  public type Outbox = Outbox.Outbox;
  public type Status = Outbox.Status;
  public type Store = Store.Store;

  /// Where entries wait. Keep it in a stable field.
  public func store() : Store = Store.empty();

  /// Sends from `store` to the canister `notify`. Keep it in a transient field, so that each
  /// upgrade starts it again. A canister has one outbox for a notify canister.
  public func outbox<system>(store : Store, notify : Principal, config : Config) : Outbox {
    Outbox.Outbox<system>(store, notify, config);
  };

  public let defaults : Config = {
    capacity = 8_388_608;
    linger = #seconds 0;
    timeoutSeconds = 300;
    producer = null;
  };

  /// Plain calls, for code that wants the answer. They are not retried, and overtake the outbox.
  public func service(notify : Principal) : Service = actor (notify.toText());

  /// Starts an event. `kind` says what happened, such as `order_shipped`; `title` is what people
  /// read.
  public func event(kind : Text, title : Text) : Event = {
    kind;
    title;
    subject_ref = null;
    body = null;
    tally_body = null;
    link = null;
    level = null;
    actor_ = null;
    data = null;
    expires_at = null;
    idempotency_key = null;
  };

  /// What the event is about, such as `order:42`. Coalescing and retraction go by it.
  public func withSubject(self : Event, subject : Text) : Event {
    { self with subject_ref = ?subject };
  };

  /// Plain text under the title.
  public func withBody(self : Event, body : Text) : Event = { self with body = ?body };

  /// Shown instead of the body once the row has coalesced; `{count}` becomes the number of events,
  /// and `{actors}` the number of people.
  public func withTallyBody(self : Event, body : Text) : Event = { self with tally_body = ?body };

  /// `https://…`, `http://…`, or a path with one leading `/`.
  public func withLink(self : Event, link : Text) : Event = { self with link = ?link };

  /// `#Normal` unless set, and lowered to the producer's cap.
  public func withLevel(self : Event, level : Level) : Event = { self with level = ?level };

  /// Who did it. A topic fan-out passes the actor over.
  public func withActor(self : Event, who : Principal) : Event = { self with actor_ = ?who };

  /// Adds a pair for the app that shows the row.
  public func withData(self : Event, key : Text, value : Text) : Event {
    { self with data = ?Array.concat(Option.get(self.data, []), [(key, value)]) };
  };

  /// Makes a second event with this key, within 24 hours, change nothing. The outbox's retries
  /// need no key, so this is for code that may itself report one thing twice.
  public func withIdempotencyKey(self : Event, key : Text) : Event {
    { self with idempotency_key = ?key };
  };

  /// When the row goes, read or not, on the clock of `Time.now`.
  public func expiresAt(self : Event, time : Time.Time) : Event {
    let nanos = if (time < 0) 0 else Nat.min(Nat.fromInt(time), Nat64.maxValue.toNat());
    { self with expires_at = ?Nat64.fromNat(nanos) };
  };

  /// How long from now until the row goes. Time spent in the outbox counts.
  public func expiresIn(self : Event, lifetime : Time.Duration) : Event {
    expiresAt(self, Time.now() + Time.toNanoseconds(lifetime));
  };
};
