import Prover3D.Constants
import Prover3D.Goals
import Prover3D.Names
import Prover3D.Print
import Prover3D.Worker

/-! The questions that a generator may ask about the environment at a hole. None changes anything. -/

open Lean Elab Meta

namespace Prover3D

def describeGoal (request : Request.DescribeGoal) : WorkerM Reply.Shape :=
  atState request.state do shape (← Tactic.getMainTarget)

def printAtGoal (request : Request.PrintTerm) : WorkerM (Option String) :=
  atState request.state (printTerm request.term request.typed)

def findDefinition (request : Request.ReadDefinition) : WorkerM (Option Reply.Definition) :=
  atHole do ((← getEnv).find? request.name.toName).mapM readDefinition

def listSteps (request : Request.ListSteps) : WorkerM (Array (Array Reply.StepRow)) :=
  return ((← document).commands.extract request.start request.stop).map (·.steps.get)

def listCommandEnds : WorkerM (Array Nat) := return (← document).commands.map (·.parsed.after.pos.byteIdx)

def tryParsing (request : Request.TryParsing) : WorkerM (Array Bool) :=
  atHole <| request.texts.mapM fun text => return (← parseTactics text).isOk

def findLocalNames (request : Request.FindLocalNames) : WorkerM (Array (Option (Array Name))) :=
  atHole <| request.texts.mapM fun text => do (← parseTactics text).toOption.mapM (localNames ·)

def haveFields (request : Request.HaveFields) : WorkerM (Array Bool) :=
  atHole <| request.pairs.mapM fun (type, name) => hasField type.toName name.toName

def whichGrindTakes (request : Request.GrindTakes) : WorkerM (Array Bool) :=
  atHole <| request.names.mapM (grindTakes ·.toName)

def describeConstants (request : Request.DescribeConstants) : WorkerM (Array Reply.Constant) :=
  atHole <| request.names.mapM (describeConstant ·.toName)

def findModules (request : Request.FindModules) : WorkerM (Array Name) := do
  let env := (← document).start.state.env
  return request.names.map fun text =>
    ((env.getModuleIdxFor? text.toName).bind fun index => env.header.moduleNames[index.toNat]?).getD .anonymous

private def localConstants : WorkerM (Array ConstantInfo) := do
  let constants := (← workspace).auditor.before.checked.get.constants
  return constants.foldStage2 (fun found _ info => found.push info) #[]

private def fingerprint (info : ConstantInfo) : Nat := (mixHash info.name.hash info.type.hash >>> 12).toNat

def listLocalKeys : WorkerM (Array Nat) := return (← localConstants).map fingerprint

/-- Describe the lemmas of an imported module, or else those of this file with the given keys. -/
private def eachLemma (module : Option Nat) (keys : Array Nat) (describe : ConstantInfo → MetaM α) : WorkerM (Array α) := do
  let keys := Std.HashSet.ofArray keys
  let constants ← match module with
    | some module => pure (← workspace).auditor.before.header.moduleData[module]!.constNames
    | none => pure <| (← localConstants).filterMap fun info => if keys.contains (fingerprint info) then info.name else none
  atHole <| constants.filterMapM fun name => do (← lemma? name).mapM describe

def listLemmas (request : Request.ListLemmas) : WorkerM (Array (Nat × Reply.Lemma)) :=
  eachLemma request.module request.keys fun info => return (fingerprint info, ← describeLemma info)

def listStatements (request : Request.ListStatements) : WorkerM (Array (Name × String)) :=
  eachLemma request.module request.keys fun info =>
    return (privateToUserName info.name, (← PrettyPrinter.ppSignature info.name).fmt.pretty 100)

end Prover3D
