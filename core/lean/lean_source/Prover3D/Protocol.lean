import Lean

/-!
Every request that the worker takes, and every reply that it gives. `core/lean/protocol.py` is the other side: it has
the same names, and says what each field means. Positions are byte offsets.

A request is sent as an object. A reply is sent as a row: the array of its fields.
-/

open Lean Elab Command

namespace Prover3D

local elab "sent_as_rows " types:ident,+ : command => types.getElems.forM fun type => do
  let name ← liftCoreM (realizeGlobalConstNoOverload type)
  let fields ← (getStructureFieldsFlattened (← getEnv) name false).mapM fun field => `(toJson (row).$(mkIdent field))
  elabCommand (← `(instance : ToJson $(mkIdent name) := ⟨fun row => .arr #[$fields,*]⟩))

/-! ## The open file -/

namespace Request

structure OpenFile where
  (text path : String)
  module : Name
  package : Option String
  options : LeanOptions
  (dynlibs plugins : Array String)
  deriving FromJson

structure FindHoles where
  (start stop : Nat)
  deriving FromJson

structure FindUnfinished where
  count : Nat
  deriving FromJson

structure TryReplacing where
  (start stop : Nat)
  text : String
  allowed : Array Name
  deriving FromJson

end Request

namespace Reply

structure HoleRow where
  (start stop : Nat)
  kind : String
  «theorem» : Option Name
  command : Nat

structure Command where
  start : Nat
  names : Array Name
  isTheorem : Bool

structure Unfinished where
  (command offset : Nat)
  isStop : Bool

structure TheoremRow where
  name : Name
  (start stop : Nat)

structure Diagnostic where
  offset : Nat
  isError : Bool
  text : String

structure Fingerprint where
  name : String
  type : Nat
  value : Option Nat

structure Declared where
  (restsOn allowed : Array Name)
  fingerprints : Array Fingerprint

structure Module where
  name : Name
  size : Nat

sent_as_rows HoleRow, Command, Unfinished, TheoremRow, Diagnostic, Fingerprint, Declared, Module

end Reply

/-! ## Running tactics -/

namespace Request

structure EnterHole where
  (start stop : Nat)
  hidden : Bool
  allowed : Array Name
  deriving FromJson

structure RunTactics where
  state : Nat
  tactics : Array String
  (job heartbeats : Nat)
  (trusted whole : Bool)
  deriving FromJson

structure CheckScript where
  (start stop : Nat)
  text : String
  job : Nat
  deriving FromJson

end Request

namespace Reply

structure View where
  handle : Nat
  (digest text : String)
  goals : Nat

structure Root where
  view : View
  broken : Bool
  siblings : Nat
  settled : Option String
  «namespace» : Name
  untaken : Array Name

structure Entered where
  roots : Array Root
  diagnostics : Array Diagnostic
  (start stop commandsBefore : Nat)
  declared : Declared
  nanoseconds : Nat

structure RunRow where
  (status tactic : String)
  nanoseconds : Nat := 0
  states : Array View := #[]
  message : String := ""
  restsOn : Array Name := #[]
  recursive : Bool := false

structure Audit where
  (restsOn allowed : Array Name := #[])
  (recursive incomplete : Bool := false)
  deriving Inhabited

structure CheckRow where
  stop : Nat
  diagnostics : Array Diagnostic
  reports : Array (Option Audit)
  excusesRecursion : Bool
  declared : Declared

sent_as_rows View, Root, Entered, RunRow, Audit, CheckRow

end Reply

/-! ## Questions about the environment -/

/-- It goes both ways, as a row that starts with its constructor's name. `core/lean/terms.py` explains it. -/
inductive Reply.Term
  | blank
  | var (name : Name)
  | num (value : Nat) (type : Term)
  | str (value : String)
  | sort («universe» : String) (level : Nat)
  | app (head : Name) (args hidden : Array Term)
  | call (function : Term) (args : Array Term)
  | arrow (premise conclusion : Term)
  | «forall» (name : Name) (type body : Term) (style : String)
  | «fun» (name : Name) (type body : Term) (style : String)
  | «let» (name : Name) (type value body : Term) («opaque» : Bool)
  | proofArg (term : Term)
  deriving Inhabited

private partial def Reply.Term.write : Reply.Term → Json
  | .blank => .arr #["Blank"]
  | .var name => .arr #["Var", toJson name]
  | .num value type => .arr #["Num", value, write type]
  | .str value => .arr #["Str", value]
  | .sort name level => .arr #["Sort", name, level]
  | .app head #[] #[] => .arr #["App", toJson head]
  | .app head args hidden => .arr #["App", toJson head, .arr (args.map write), .arr (hidden.map write)]
  | .call function args => .arr #["Call", write function, .arr (args.map write)]
  | .arrow premise conclusion => .arr #["Arrow", write premise, write conclusion]
  | .forall name type body style => .arr #["Forall", toJson name, write type, write body, style]
  | .fun name type body style => .arr #["Fun", toJson name, write type, write body, style]
  | .let name type value body flag => .arr #["Let", toJson name, write type, write value, write body, flag]
  | .proofArg term => .arr #["ProofArg", write term]

private partial def Reply.Term.read (json : Json) : Except String Reply.Term := do
  match (← json.getArr?).toList with
  | [.str "Blank"] => return .blank
  | [.str "Var", .str name] => return .var name.toName
  | [.str "Num", value, type] => return .num (← value.getNat?) (← read type)
  | [.str "Str", .str value] => return .str value
  | [.str "Sort", .str name, level] => return .sort name (← level.getNat?)
  | [.str "App", .str head, .arr args, .arr hidden] => return .app head.toName (← args.mapM read) (← hidden.mapM read)
  | [.str "Call", function, .arr args] => return .call (← read function) (← args.mapM read)
  | [.str "Arrow", premise, conclusion] => return .arrow (← read premise) (← read conclusion)
  | [.str "Forall", .str name, type, body, .str style] => return .forall name.toName (← read type) (← read body) style
  | [.str "Fun", .str name, type, body, .str style] => return .fun name.toName (← read type) (← read body) style
  | [.str "Let", .str name, type, value, body, .bool flag] =>
    return .let name.toName (← read type) (← read value) (← read body) flag
  | [.str "ProofArg", term] => return .proofArg (← read term)
  | _ => throw s!"no term: {json.compress}"

instance : ToJson Reply.Term := ⟨Reply.Term.write⟩
instance : FromJson Reply.Term := ⟨Reply.Term.read⟩

namespace Request

structure DescribeGoal where
  state : Nat
  deriving FromJson

structure PrintTerm where
  state : Nat
  term : Reply.Term
  typed : Bool
  deriving FromJson

structure ReadDefinition where
  name : String
  deriving FromJson

structure ListSteps where
  (start stop : Nat)
  deriving FromJson

structure TryParsing where
  texts : Array String
  deriving FromJson

structure FindLocalNames where
  texts : Array String
  deriving FromJson

structure HaveFields where
  pairs : Array (String × String)
  deriving FromJson

structure GrindTakes where
  names : Array String
  deriving FromJson

structure DescribeConstants where
  names : Array String
  deriving FromJson

structure FindModules where
  names : Array String
  deriving FromJson

structure ListLemmas where
  module : Option Nat
  keys : Array Nat
  deriving FromJson

structure ListStatements where
  module : Option Nat
  keys : Array Nat
  deriving FromJson

end Request

namespace Reply

structure Statement where
  conclusion : String
  premises : Array String
  variables : Nat
  deriving Inhabited

structure Local where
  name : String
  visible : Bool
  (role head : String)
  statement : Option Statement

structure Hypothesis extends Local where
  type : Term
  value : Option Term
  constants : Array Name

structure Shape where
  hypotheses : Array Hypothesis
  target : Term
  key : String
  binders : Array String
  constants : Array Name
  scrutinees : Array (String × String)

structure Outline where
  locals : Array Local
  key : String

structure StepRow where
  (start stop : Nat)
  isTerm : Bool
  goal : Outline

structure Lemma where
  name : Name
  statement : Statement
  constants : Array Name
  (simp «protected» : Bool)
  line : Nat

structure Field where
  name : Name
  role : String

structure Constructor where
  name : Name
  fields : Array Field

structure Constant where
  name : Name
  kind : String
  («local» «protected» : Bool)
  uses : Array Name
  constructors : Array Constructor
  written : Name

structure Definition where
  type : Term
  body : Option Term
  equations : Array Term
  constructors : Array (Name × Term)

sent_as_rows Statement, Local, Hypothesis, Shape, Outline, StepRow, Lemma, Field, Constructor, Constant, Definition

end Reply

end Prover3D
