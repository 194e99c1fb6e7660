import Prover3D.Protocol

/-! What a proof term rests on. An empty list of goals says nothing about that. -/

open Lean Meta

namespace Prover3D

structure Auditor where
  /-- The environment before the declaration. Only its constants keep their meaning from run to run. -/
  before : Environment
  /-- The axioms that the user accepts beside Lean's own three. -/
  allowed : NameSet
  cache : IO.Ref (NameMap (Array Name))

/-- The goal with its context bound, so that equal goals give equal terms. -/
def closeGoal (goal : MVarId) : MetaM Expr := do
  instantiateMVarDeclMVars goal
  let decl ← goal.getDecl
  return decl.lctx.mkForall decl.lctx.getFVars decl.type (usedLetOnly := false)

/-- Erase the `sorry`s that are already in `goal`: they belong to other holes. Each has a label of its own. -/
private def withoutSorriesOf (goal e : Expr) : Expr :=
  if !goal.hasSorry then e else
  e.replace fun e =>
    if e.isAppOfArity ``sorryAx 3 && (isLabeledSorry? e).isSome && e.appArg!.occurs goal then mkRawNatLit 0 else none

private def standardAxioms : List Name := [``propext, ``Classical.choice, ``Quot.sound]

/-- The unproved lemmas and the non-standard axioms behind `name`; `sorryAx` if the proof itself gives up. -/
partial def Auditor.culprits (self : Auditor) (goal : Expr) (name : Name) : MetaM (Array Name) := do
  if let some known := (← self.cache.get).find? name then return known
  if name == ``sorryAx then return #[name]
  let old := self.before.contains name
  let axioms := (← collectAxioms name).filter (!standardAxioms.contains ·)
  let mut found := axioms.filter (· != ``sorryAx)
  if axioms.contains ``sorryAx then
    -- An entry stops the walk from going round an inductive type and its constructors.
    if old then self.cache.modify (·.insert name #[name])
    let info ← withoutExporting (getConstInfo name)
    let terms := #[info.type] ++ (info.value? (allowOpaque := true)).toArray
    let mut behind := #[]
    for used in terms.flatMap fun e => (if old then e else withoutSorriesOf goal e).getUsedConstants do
      behind := behind ++ (← if used == ``sorryAx then pure #[if old then name else used] else self.culprits goal used)
    found := found ++ if old && behind.isEmpty then #[name] else behind
  found := found.toList.eraseDups.toArray
  if old then self.cache.modify (·.insert name found)
  return found

/-- The culprits that stand against a proof, and the allowed axioms. Neither `sorryAx` nor a lemma can be allowed. -/
def Auditor.separate (self : Auditor) (culprits : Array Name) : MetaM (Array Name × Array Name) := do
  let distinct := culprits.toList.eraseDups.toArray
  let allowed ← distinct.filterM fun name =>
    pure (name != ``sorryAx && self.allowed.contains name) <&&> return (← collectAxioms name).contains name
  return ((distinct.filter (!allowed.contains ·)).map privateToUserName, allowed)

/-- Examine what has been assigned to `goal`. `closed` is `closeGoal goal` from before. -/
def Auditor.audit (self : Auditor) (goal : MVarId) (closed : Expr) : MetaM Reply.Audit := do
  let proof ← instantiateMVars (.mvar goal)
  let inherited ← getMVars closed
  let mut terms := #[proof]
  let mut result : Reply.Audit := {}
  for mvar in ← getMVars proof do
    if inherited.contains mvar then continue
    match ← getDelayedMVarAssignment? mvar with
    | some delayed => terms := terms.push (← instantiateMVars (.mvar delayed.mvarIdPending))
    | none => result := { result with incomplete := true }
  let term := withoutSorriesOf closed (mkAppN (mkRawNatLit 0) terms)
  let (restsOn, allowed) ← self.separate (← term.getUsedConstants.flatMapM (self.culprits closed))
  let recursive := (← goal.getDecl).lctx.any fun decl => decl.isAuxDecl && term.containsFVar decl.fvarId
  return { result with recursive, restsOn, allowed }

end Prover3D
