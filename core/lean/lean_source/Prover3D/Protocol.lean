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
  let fields ← (getStructureFields (← getEnv) name).mapM fun field => `(toJson ($(mkIdent (name ++ field)) row))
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

namespace Request

structure DescribeGoal where
  state : Nat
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

end Prover3D
