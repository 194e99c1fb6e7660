import Prover3D.Audit

/-!
What a command declared: all that it rests on, and a fingerprint of each type and value.

A proof can change both. A definition takes each section variable that its body uses, and a tactic may assign data
that a later line was to give. Fingerprints leave proofs out, so they differ only if something else has changed.
-/

open Lean Elab Meta

namespace Prover3D

structure Declared where
  env : Environment
  constants : Array ConstantInfo
  /-- The names of the section variables that `include` asks for. -/
  included : List Name

def isExample (name : Name) : Bool := (privateToUserName name).components.contains `_example

/-- Lean drops an `example` once it is checked. Its info tree still has the environment that held it. -/
private def exampleEnvironment (state : Command.State) : Option Environment :=
  state.infoState.trees.foldl (init := none) fun found tree => tree.foldInfo (init := found) fun context info found =>
    match info with
    | .ofTermInfo { expr := .const name _, isBinder := true, .. } => if isExample name then context.env else found
    | _ => found

def Declared.of (before after : Command.State) : Declared :=
  let known := before.env.checked.get.constants
  let within (env : Environment) : Declared := {
    env := env.setExporting false
    constants := env.checked.get.constants.foldStage2 (fun new name info => if known.contains name then new else new.push info) #[]
    included := before.scopes.head!.includedVars.map (·.eraseMacroScopes) }
  let kept := within after.env
  if kept.constants.isEmpty then (exampleEnvironment after).elim kept within else kept

private def Declared.run (self : Declared) (action : MetaM α) : IO α :=
  Prod.fst <$> action.run'.toIO { fileName := "", fileMap := default, maxHeartbeats := 0, maxRecDepth := 1000000 } { env := self.env }

/-- The binders that a type starts with. -/
private def binders : Expr → List (Name × BinderInfo)
  | .forallE name _ body info => (name, info) :: binders body
  | _ => []

/-- The term with every proof and every `sorry` erased. A proof may renumber Lean's helpers, so those are written out. -/
private partial def erase (helpers : NameMap Expr) (e : Expr) : MonadCacheT ExprStructEq Expr MetaM Expr :=
  checkCache (ExprStructEq.mk e) fun _ => do
    if e.isSorry || (← isProof e) then return mkConst ``lcProof
    let under (x : Expr) (body : Expr) := return (← erase helpers (body.instantiate1 x)).abstract #[x]
    match e with
    | .mdata _ e => erase helpers e
    | .proj type index e => return .proj type index (← erase helpers e)
    | .app .. => return mkAppN (← erase helpers e.getAppFn) (← e.getAppArgs.mapM (erase helpers))
    | .lam name type body info =>
      return .lam name (← erase helpers type) (← withLocalDecl name info type (under · body)) info
    | .forallE name type body info =>
      return .forallE name (← erase helpers type) (← withLocalDecl name info type (under · body)) info
    | .letE name type value body _ =>
      return .letE name (← erase helpers type) (← erase helpers value) (← withLetDecl name type value (under · body)) false
    | .const name _ => (helpers.find? name).elim (pure e) (erase (helpers.erase name))
    | _ => return e

/-- A definition's body as it was written. How Lean compiles a recursion depends on the proof that it ends. -/
private def writtenValue (env : Environment) (info : ConstantInfo) : Option Expr :=
  (WF.eqnInfoExt.find? env info.name).map (·.value)
    <|> (Structural.eqnInfoExt.find? env info.name).map (·.value)
    <|> ((env.find? (Compiler.mkUnsafeRecName info.name)).getD info).value? (allowOpaque := true)

/-- Whether Lean made the constant up. One that a person wrote has a place in the text, whatever its name. -/
private def Declared.isHelper (self : Declared) (name : Name) : Bool :=
  (privateToUserName name).isInternalDetail && !declRangeExt.contains self.env name

/-- Whether any of it has a `sorry` of its own, other than for an error. -/
def Declared.hasSorry (self : Declared) : Bool :=
  self.constants.any fun info => info.type.hasNonSyntheticSorry || (info.value? (allowOpaque := true)).any (·.hasNonSyntheticSorry)

/-- One for each declaration. A proof has no value. -/
private def Declared.fingerprints (self : Declared) : MetaM (Array Reply.Fingerprint) := do
  let helpers : NameMap Expr := self.constants.foldl (init := {}) fun helpers info =>
    match info with
    | .defnInfo helper => if self.isHelper helper.name then helpers.insert helper.name helper.value else helpers
    | _ => helpers
  let digest (e : Expr) : MetaM Nat := return (hash (← (erase helpers e).run)).toNat
  self.constants.filterMapM fun info => do
    let name := privateToUserName info.name
    if let .str _ "_example" := name then
      -- Nothing can use an example, so it may take the instances and included variables that a theorem would get.
      let taken := (binders info.type).filter fun (name, info) => !info.isInstImplicit && !self.included.contains name
      return some { name := "the example", type := taken.length, value := none }
    if self.isHelper info.name || isExample name || isReservedName self.env info.name then return none
    let proof ← isProp info.type
    -- A lemma in a `where` or a `let rec` is a step of a proof, and takes whatever hypotheses it uses.
    if proof && self.constants.any (fun outer => outer.name == info.name.getPrefix && !outer.isInductive) then
      return none
    let value ← if proof then pure none else (writtenValue self.env info).mapM digest
    return some { name := name.toString, type := ← digest info.type, value }

/-- Every new constant is examined, so none needs to be followed. -/
def Declared.row (self : Declared) (auditor : Auditor) : IO Reply.Declared := self.run do
  let own := NameSet.ofArray (self.constants.map (·.name))
  let mut found := #[]
  for info in self.constants do
    if info matches .axiomInfo _ then found := found.push info.name
    for used in info.getUsedConstantsAsSet do
      unless own.contains used do found := found ++ (← auditor.culprits default used)
  let (restsOn, allowed) ← auditor.separate found
  return { restsOn, allowed, fingerprints := ← self.fingerprints }

/-- The section variables in scope that the declaration does not take. To use one would change its type. -/
def Declared.untaken (self : Declared) : TermElabM (Array FVarId) := do
  let declarations := self.constants.filter fun info => !self.isHelper info.name || isExample info.name
  if declarations.isEmpty then return #[]
  let lenient := declarations.all (isExample ·.name)
  let taken := declarations.toList.flatMap (binders ·.type) |>.map (·.1)
  let variables := (← read).sectionFVars.toList.map (·.2)
  let mut untaken := #[]
  for decl in ← getLCtx do
    if !variables.contains decl.toExpr || taken.contains decl.userName then continue
    let free := lenient && (decl.binderInfo.isInstImplicit || self.included.contains decl.userName)
    if !free || (← instantiateMVars decl.type).hasAnyFVar untaken.contains then untaken := untaken.push decl.fvarId
  return untaken

end Prover3D
