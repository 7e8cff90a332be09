/// The part of notify's interface that a producer uses. `notify.did` explains each field.
///
/// `actor` is a keyword, so that field is written `actor_`.
module {
  /// Nanoseconds since 1970, UTC.
  public type Timestamp = Nat64;
  public type Level = { #Low; #Normal; #Urgent };

  public type Error = {
    #Unauthorized : { reason : Text };
    #Invalid : { field : Text; reason : Text };
    #RateLimited : { retry_at : Timestamp; suppressed : Nat64; since : Timestamp; quota : ?Text };
    #AtCapacity : { what : Text };
    #Other : { code : Text; message : Text };
  };
  public type Result<T> = { #Ok : T; #Err : Error };

  public type Event = {
    kind : Text;
    subject_ref : ?Text;
    title : Text;
    body : ?Text;
    tally_body : ?Text;
    link : ?Text;
    level : ?Level;
    actor_ : ?Principal;
    data : ?[(Text, Text)];
    expires_at : ?Timestamp;
    idempotency_key : ?Text;
  };
  public type Audience = { #Recipients : [Principal]; #Topic : Text; #Default };

  public type Outcome = {
    #Appended : { id : Nat64 };
    #Coalesced : { id : Nat64; count : Nat32 };
    #Duplicate : {};
    #Muted : {};
    #Dropped : {};
  };
  public type Receipt = {
    outcome : Outcome;
    clamped_to : ?Level;
    truncated : Bool;
    held_until : ?Timestamp;
  };
  public type Tally = {
    appended : Nat64;
    held : Nat64;
    coalesced : Nat64;
    muted : Nat64;
    dropped : Nat64;
    retracted : Nat64;
  };
  public type Delivery = {
    tally : Tally;
    job : ?Nat64;
    duplicate : Bool;
    clamped_to : ?Level;
    truncated : Bool;
  };
  public type Job = { finished : Bool; tally : Tally };
  public type Members = { members : Nat64 };
  public type Delegate = { id : Principal; accepted : Bool };

  public type Operation = {
    #Append : { recipient : Principal; event : Event };
    #FanOut : { audience : Audience; event : Event };
    #Retract : { audience : Audience; subject_ref : Text };
    #AddMembers : { topic : Text; members : [Principal] };
    #RemoveMembers : { topic : Text; members : [Principal] };
    #DeleteTopic : { topic : Text };
  };
  public type OperationResult = Result<{ job : ?Nat64; duplicate : Bool }>;

  public type Project = {
    id : Text;
    name : Text;
    admins : [Principal];
    canisters : [Principal];
    billing_link : ?Text;
    status_proxy : ?Principal;
    reserve : ?Nat;
  };
  public type CanisterRunway = {
    id : Principal;
    cycles : ?Nat;
    burn_per_day : ?Nat;
    dry_at : ?Timestamp;
    sampled_at : ?Timestamp;
    error : ?Text;
    balances : ?[{ at : Timestamp; cycles : Nat }];
  };
  public type Runway = { project : Project; canisters : [CanisterRunway]; dry_at : ?Timestamp };

  public type Service = actor {
    append : (recipient : Principal, Event) -> async Result<Receipt>;
    append_batch : [{ recipient : Principal; event : Event }] -> async Result<[Result<Receipt>]>;
    fan_out : (Audience, Event) -> async Result<Delivery>;
    retract : (Audience, subject_ref : Text) -> async Result<Delivery>;
    submit : ([Operation], serials : ?[Nat64]) -> async Result<[OperationResult]>;
    job : query Nat64 -> async ?Job;

    add_members : (topic : Text, [Principal]) -> async Result<Members>;
    remove_members : (topic : Text, [Principal]) -> async Result<Members>;
    members : query (topic : Text, after : ?Principal) -> async [Principal];
    delete_topic : Text -> async Result<()>;

    watch_project : Project -> async Result<()>;
    unwatch_project : (id : Text) -> async Result<()>;
    projects : query (after : ?Text) -> async [Runway];
    runway : query (producer : Text, id : Text) -> async ?Runway;

    add_delegates : [Principal] -> async Result<()>;
    remove_delegates : [Principal] -> async Result<()>;
    accept_delegation : (producer : Text) -> async Result<()>;
    delegates : query (producer : Text, after : ?Principal) -> async [Delegate];
  };
};
