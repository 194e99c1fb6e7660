import Lean

/-! What names mean at a hole, so that the generator offers no tactic that is bound to be refused. -/

open Lean Meta

namespace Prover3D

private def resolve (name : Name) : CoreM (List (Name × List String)) := do
  let context ← read
  return ResolveName.resolveGlobalName (← getEnv) context.options context.currNamespace context.openDecls name

/-- `Nat.foo` is not the field `foo` of `Nat`, but `lemma.mp` is a field. -/
private def isGlobal (name : Name) : CoreM Bool := do
  (← resolve name).anyM fun (constant, fields) =>
    pure fields.isEmpty <||> return !(← getConstInfo constant).type.getForallBody.isSort

/-- The child that is no term: a field, or the name of an argument, an option, a case or a constructor's arm. -/
private def labels : NameMap Nat := Std.TreeMap.ofList (cmp := Name.quickCmp) [
  (hygieneInfoKind, 0), (``Parser.Term.structInstLVal, 0), (``Parser.Term.dotIdent, 1), (``Parser.Term.namedArgument, 1),
  (``Parser.Tactic.posConfigItem, 1), (``Parser.Tactic.negConfigItem, 1), (``Parser.Tactic.valConfigItem, 1),
  (``Parser.Tactic.inductionAltLHS, 1), (``Parser.Tactic.case, 1), (``Parser.Term.proj, 2), (``Parser.Term.pipeProj, 2)]

private partial def identifiers (found : Array Name) : Syntax → Array Name
  | .ident _ _ name _ => found.push name
  | .node _ kind children =>
    if children.isEmpty then found
    else if kind == nullKind then children.foldl identifiers found
    else ((labels.find? kind).elim children children.eraseIdxIfInBounds).foldl identifiers found
  | _ => found

/-- The identifiers in a tactic that name no constant. They must be hypotheses, or be bound within it. -/
def localNames (tactic : Syntax) : CoreM (Array Name) :=
  (identifiers #[] tactic).filterM fun name => return !(← isGlobal name)

/-- Whether `x.field` could mean something, for an `x` whose type is an application of `type`. -/
partial def hasField (type field : Name) : MetaM Bool := do
  let env ← getEnv
  if !(← resolve (type ++ field)).all (!·.2.isEmpty) then return true
  if isStructure env type then
    return (← getStructureResolutionOrder type).any fun parent => env.contains (parent ++ field)
  let some (.defnInfo info) := env.find? type | return !env.contains type
  if env.isProjectionFn type then return true
  lambdaTelescope info.value fun _ body => do
    if body.isForall then return !body.binderInfo.isExplicit && body.binderInfo != .strictImplicit || env.contains (`Function ++ field)
    body.getAppFn.constName?.elim (pure true) (hasField · field)

/-- Whether `grind` takes the name as a parameter. It refuses one that is ambiguous, or reducible. -/
def grindTakes (name : Name) : CoreM Bool := do
  match ← resolve name with
  | [(constant, [])] => return !(← isReducible constant)
  | found => return found.length < 2

end Prover3D
