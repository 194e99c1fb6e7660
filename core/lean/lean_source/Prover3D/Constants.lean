import Prover3D.Terms

/-! Lemmas, definitions and types as the rules see them. -/

open Lean Meta

namespace Prover3D

/-- Whether a person could cite `name` without a warning. -/
def citable (env : Environment) (name : Name) : Bool :=
  let written := privateToUserName name
  !written.isInternalDetail && !Linter.isDeprecated env name && !isReservedName env name
    && !([`Lean, `Mathlib.Tactic, `Mathlib.Meta].any (·.isPrefixOf written)) && !written.components.contains `Internal
    && !written.components.getLast!.toString.startsWith "sizeOf_spec"
    && (!isPrivateName name || (env.getModuleIdxFor? name).isNone)

/-- The constant, if it is a lemma to cite. Other modules see a `module`'s theorems as axioms. -/
def lemma? (name : Name) : MetaM (Option ConstantInfo) := do
  let env ← getEnv
  let some info := env.find? name | return none
  unless (info matches .thmInfo _ | .axiomInfo _ | .ctorInfo _) && citable env name do return none
  if ← isInstance name then return none
  return if info.isTheorem || (← isProp info.type) then info else none

def describeLemma (info : ConstantInfo) : MetaM Reply.Lemma := do
  let ranges ← if ((← getEnv).getModuleIdxFor? info.name).isNone then findDeclarationRanges? info.name else pure none
  return {
    name := privateToUserName info.name, statement := ← statement {} info.type, constants := info.type.getUsedConstants
    simp := (← getSimpTheorems).isLemma (.decl info.name), «protected» := isProtected (← getEnv) info.name
    line := (ranges.map (·.range.pos.line)).getD 0 }

private def describeConstructor (type : InductiveVal) (name : Name) : MetaM Reply.Constructor := do
  forallTelescope (← getConstInfo name).type fun xs _ => do
    let fields ← xs[type.numParams:].toArray.filterMapM fun x => do
      let decl ← x.fvarId!.getDecl
      let proof ← isProof x
      let role := if decl.type.getForallBody.isAppOf type.name then "recursive" else if proof then "proof" else "data"
      return if decl.binderInfo.isExplicit then some { name := decl.userName.eraseMacroScopes, role } else none
    return { name := name.componentsRev.head!, fields }

/-- What tactics can do with a constant: unfold it, or take it apart. -/
def describeConstant (name : Name) : MetaM Reply.Constant := do
  let env ← getEnv
  let here := (env.getModuleIdxFor? name).isNone
  let written ← if (env.find? name).any (·.isDefinition) then unresolveNameGlobal name else pure name
  let other : Reply.Constant := {
    name := privateToUserName name, kind := "other", «local» := here, «protected» := isProtected env name
    uses := #[], constructors := #[], written := privateToUserName written }
  match env.find? name with
  | some (.defnInfo info) =>
    if !citable env name || env.isProjectionFn name || isAuxRecursor env name || isMatcherCore env name
        || (← isInstance name) then
      return other
    return { other with
      kind := if ← isRecursiveDefinition name then "recursive" else "definition"
      uses := info.value.getUsedConstants.filter fun used => here || name.isPrefixOf used }
  | some (.inductInfo info) =>
    return { other with kind := "inductive", constructors := ← info.ctors.toArray.mapM (describeConstructor info) }
  | _ => return other

def readDefinition (info : ConstantInfo) : MetaM Reply.Definition := do
  let typeOf (name : Name) := do readTerm {} (← getConstInfo name).type
  -- Lean proves the equations when they are first asked for, and that can fail.
  let equations ← tryCatchRuntimeEx (getEqnsFor? info.name) fun _ => pure none
  let constructors := if let .inductInfo info := info then info.ctors.toArray else #[]
  return {
    type := ← readTerm {} info.type, equations := ← (equations.getD #[]).mapM typeOf
    body := ← if ← isRecursiveDefinition info.name then pure none else info.value?.mapM (readTerm {})
    constructors := ← constructors.mapM fun name => return (name, ← typeOf name) }

end Prover3D
