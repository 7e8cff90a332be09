/// The entries that wait, and the counts: all of the outbox that lasts through an upgrade.
///
/// notify does each serial once, so any resend is harmless. An entry's serial is at least the time
/// at which it was made, which keeps serials rising through a reinstall or the load of a snapshot.

import Debug "mo:core/Debug";
import Iter "mo:core/Iter";
import List "mo:core/List";
import Nat64 "mo:core/Nat64";
import Option "mo:core/Option";
import Queue "mo:core/Queue";
import Text "mo:core/Text";
import Time "mo:core/Time";
import Types "Types";

module {
  /// Operations are kept as Candid, so that this type stays the same when they gain fields. A
  /// change to it would make every app write a migration.
  public type Store = {
    entries : Queue.Queue<(serial : Nat64, operation : Blob)>;
    var lastSerial : Nat64;
    var usedBytes : Nat;
    var delivered : Nat;
    var full : Nat;
    var invalid : Nat;
    var setAside : Nat;
    var lastGivenUp : ?Text;
  };

  /// Well within the platform's 2 MiB.
  let callBytes = 1_000_000;
  /// Far more than notify keeps of a title or a body.
  let textChars = 32_768;
  /// Events may not use the last eighth of the room. A lost event is one missed row, but a lost
  /// removal or retraction shows people what is no longer theirs to see.
  let spareDivisor = 8;

  public func empty() : Store = {
    entries = Queue.empty();
    var lastSerial = 0;
    var usedBytes = 0;
    var delivered = 0;
    var full = 0;
    var invalid = 0;
    var setAside = 0;
    var lastGivenUp = null;
  };

  public func push(self : Store, operation : Types.Operation, capacity : Nat) {
    var bytes = to_candid (operation);
    if (bytes.size() > callBytes) bytes := to_candid (shortened(operation));
    let spare = switch operation {
      case (#Append _ or #FanOut _) capacity / spareDivisor;
      case _ 0;
    };
    if (bytes.size() > callBytes) {
      self.invalid += 1;
      giveUp(self, ?operation, "invalid size: it would not fit a call");
    } else if (self.usedBytes + bytes.size() + spare > capacity) {
      self.full += 1;
      giveUp(self, ?operation, "the outbox is full");
    } else {
      self.lastSerial := Nat64.max(self.lastSerial + 1, Nat64.fromIntWrap(Time.now()));
      self.usedBytes += bytes.size();
      self.entries.pushBack((self.lastSerial, bytes));
    };
  };

  /// As many of the first `most` entries as fit a call. They stay until they are settled.
  public func nextBatch(self : Store, most : Nat) : ([Types.Operation], [Nat64]) {
    let operations = List.empty<Types.Operation>();
    let serials = List.empty<Nat64>();
    var size = 0;
    label gather for ((serial, bytes) in self.entries.values().take(most)) {
      size += bytes.size();
      if (size > callBytes) break gather;
      // An operation that only a later version knows goes as one that notify will refuse.
      operations.add(Option.get(decode(bytes), #DeleteTopic { topic = "" }));
      serials.add(serial);
    };
    (operations.toArray(), serials.toArray());
  };

  /// Takes out the oldest entries, for as long as their `answers` are final. Returns how many, and
  /// the refusal of the next.
  public func settle(self : Store, answers : [Types.OperationResult]) : (Nat, ?Types.Error) {
    for (index in answers.keys()) {
      switch (answers[index]) {
        case (#Ok _) {
          self.delivered += 1;
          ignore pop(self);
        };
        case (#Err(#Invalid error)) {
          self.invalid += 1;
          giveUp(self, pop(self).chain(decode), describe(#Invalid error));
        };
        case (#Err error) return (index, ?error);
      };
    };
    (answers.size(), null);
  };

  /// Gives up the oldest entry, which makes notify trap.
  public func setFirstAside(self : Store, cause : Text) {
    self.setAside += 1;
    giveUp(self, pop(self).chain(decode), cause);
  };

  public func describe(error : Types.Error) : Text = switch error {
    case (#Unauthorized { reason }) "unauthorized: " # reason;
    case (#Invalid { field; reason }) "invalid " # field # ": " # reason;
    case (#RateLimited { quota = ?quota }) "the quota " # quota # " is used up";
    case (#RateLimited _) "rate limited";
    case (#AtCapacity { what }) "at capacity: " # what;
    case (#Other { code; message }) code # ": " # message;
  };

  public func log(line : Text) = Debug.print("[notify-client] " # line);

  func decode(bytes : Blob) : ?Types.Operation = from_candid (bytes);

  func pop(store : Store) : ?Blob {
    let ?(_, bytes) = store.entries.popFront() else return null;
    store.usedBytes -= bytes.size();
    ?bytes;
  };

  /// The log may be public, so it gets no text of an event, and no recipient.
  func giveUp(store : Store, operation : ?Types.Operation, cause : Text) {
    let name = switch operation {
      case (?#Append { event }) "an event of kind \"" # start(event.kind, 64) # "\"";
      case (?#FanOut { event }) "a fan-out of kind \"" # start(event.kind, 64) # "\"";
      case (?#Retract _) "a retraction";
      case (?#AddMembers _) "adding members";
      case (?#RemoveMembers _) "removing members";
      case (?#DeleteTopic _) "deleting a topic";
      case null "an entry";
    };
    let loss = "gave up on " # name # ": " # cause;
    log(loss);
    store.lastGivenUp := ?loss;
  };

  func shortened(operation : Types.Operation) : Types.Operation {
    func cut(text : Text) : Text = start(text, textChars);
    func short(event : Types.Event) : Types.Event = {
      event with
      title = cut(event.title);
      body = event.body.map(cut);
      tally_body = event.tally_body.map(cut);
    };
    switch operation {
      case (#Append it) #Append { it with event = short(it.event) };
      case (#FanOut it) #FanOut { it with event = short(it.event) };
      case other other;
    };
  };

  func start(text : Text, chars : Nat) : Text = Text.fromIter(Iter.take(text.chars(), chars));
};
