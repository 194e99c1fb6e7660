import Lean

/-! What names mean at a hole, so that the generator offers no tactic that is bound to be refused. -/

open Lean Meta

namespace Prover3D

/-- The constants that a name may stand for. `Nat.foo` is not the field `foo` of `Nat`, but `lemma.mp` is one. -/
private def meanings (name : Name) : MetaM (List Name) := do
  (← resolveGlobalName name (enableLog := false)).filterMapM fun (constant, fields) => do
    if fields.isEmpty then return constant
    return if (← getConstInfo constant).type.getForallBody.isSort then none else constant

/-- Where an identifier is no term: a field, the name of an argument, an option, a case or a constructor's arm. -/
private def labelAt (stx : Syntax) : Option Nat :=
  let kind := stx.getKind
  if kind == ``Parser.Term.proj || kind == ``Parser.Term.pipeProj then some 2
  else if [``Parser.Term.dotIdent, ``Parser.Term.namedArgument, ``Parser.Tactic.posConfigItem, ``Parser.Tactic.negConfigItem,
      ``Parser.Tactic.valConfigItem, ``Parser.Tactic.inductionAltLHS, ``Parser.Tactic.case].contains kind then some 1
  else if kind == ``Parser.Term.structInstLVal || kind == hygieneInfoKind then some 0
  else none

private partial def identifiers (stx : Syntax) (found : Array Name := #[]) : Array Name :=
  if stx.isIdent then found.push stx.getId
  else
    let label := labelAt stx
    stx.getArgs.zipIdx.foldl (init := found) fun found (child, index) => if label == some index then found else identifiers child found

/-- The identifiers in a tactic that name no constant. They must be hypotheses, or be bound within it. -/
def localNames (tactic : Syntax) : MetaM (Array Name) :=
  (identifiers tactic).toList.eraseDups.toArray.filterM fun name => return (← meanings name).isEmpty

/-- Whether `grind` takes the name as a parameter. One that it refuses fails the whole call. -/
def grindTakes (name : Name) : MetaM Bool := do
  let constant ← match ← resolveGlobalName name (enableLog := false) with
    | [(constant, [])] => pure constant
    | found => return found.length < 2
  match ← getConstInfo constant with
  | .defnInfo _ => return !(← isReducible constant)
  | .thmInfo _ | .axiomInfo _ | .ctorInfo _ =>
    let priorities ← Grind.getGlobalSymbolPriorities
    let kinds : List Grind.EMatchTheoremKind := [.eqLhs false, .default false, .eqRhs false, .bwd false, .fwd, .rightLeft, .leftRight]
    kinds.anyM fun kind => tryCatchRuntimeEx
      (Grind.mkEMatchTheoremForDecl constant kind priorities (showInfo := false) *> pure true) fun _ => pure false
  | info => return info.isInductive

end Prover3D
