import Prover3D.Protocol

/-! Goals and lemmas as structure, for the generator. `core/lean/protocol.py` describes the results. -/

open Lean Meta

namespace Prover3D

def names (xs : Array Name) : Json := .arr (xs.map (.str ·.toString))

/-- Ends each symbol of a path. No name can hold it unquoted. -/
private def symbol (out name : String) (arity : Nat) : String :=
  (((out ++ name).push '/') ++ toString arity).push '\t'

private def star (out : String) : String := out ++ "*/0\t"

/--
Append `e` to `out` in prefix order. Instances, proofs and implicit arguments are left out, except that the
head of a leading type argument stays: it is all that tells `Nat.add_comm` from `Int.add_comm`.
`e` may have loose bound variables. They become `*`.
-/
partial def path (lctx : LocalContext) (e : Expr) (out : String := "") : MetaM String := do
  if out.utf8ByteSize > 20000 then return star out
  match e with
  | .mdata _ e => path lctx e out
  | .lit (.natVal n) => return symbol out (if n < 1000000 then toString n else "big") 0
  | .lam _ _ body _ => path lctx body (symbol out "λ" 1)
  | .letE _ _ _ body _ => path lctx body (symbol out "let" 1)
  | .proj _ i e => path lctx e (symbol out s!".{i}" 1)
  | .forallE _ domain body _ =>
    if body.hasLooseBVar 0 then path lctx body (symbol out "∀" 1)
    else path lctx body (← path lctx domain (symbol out "→" 2))
  | _ =>
    let args := e.getAppArgs
    match e.getAppFn with
    | .fvar id => all args.toList (symbol out s!"#{((lctx.find? id).map (·.index)).getD 0}" args.size)
    | fn@(.const name _) =>
      if name == ``OfNat.ofNat && args.size == 3 then return ← path lctx args[1]! out
      if name == ``Ne && args.size == 3 then
        return ← all [args[1]!, args[2]!] (head args[0]! (symbol (symbol out "Not" 1) "Eq" 3))
      if (name == ``GE.ge || name == ``GT.gt) && args.size == 4 then
        let flipped := if name == ``GE.ge then "LE.le" else "LT.lt"
        return ← all [args[3]!, args[2]!] (head args[0]! (symbol out flipped 3))
      if args.isEmpty then return symbol out name.toString 0
      let params := (← getFunInfo fn).paramInfo
      let shown := explicit params args args.size []
      if params[0]?.any (·.isImplicit) then
        let type := if name == ``Membership.mem && args.size > 1 then args[1]! else args[0]!
        all shown (head type (symbol out name.toString (shown.length + 1)))
      else
        all shown (symbol out name.toString shown.length)
    | _ => return star out
where
  all : List Expr → String → MetaM String
    | [], out => return out
    | e :: rest, out => do all rest (← path lctx e out)
  head (type : Expr) (out : String) : String :=
    if let .const name _ := type.getAppFn then symbol out name.toString 0 else star out
  explicit (params : Array ParamInfo) (args : Array Expr) : Nat → List Expr → List Expr
    | 0, kept => kept
    | i + 1, kept =>
      explicit params args i <| if params[i]?.all (fun p => p.isExplicit && !p.isProp) then args[i]! :: kept else kept

/-- A proposition as `[conclusion, premises, number of explicit variables]`. -/
partial def statement (lctx : LocalContext) (e : Expr) (premises : Array Json := #[]) (variables := 0) :
    MetaM Json := do
  match e with
  | .mdata _ e => statement lctx e premises variables
  | .forallE _ domain body info =>
    if !info.isExplicit then statement lctx body premises variables
    else if body.hasLooseBVar 0 then statement lctx body premises (variables + 1)
    else statement lctx body (premises.push (← path lctx domain)) variables
  | _ => return .arr #[← path lctx e, .arr premises, variables]

private def headName (e : Expr) : String :=
  if e.isForall then "∀" else if let .const name _ := e.getAppFn then name.toString else ""

/-- The first few calls in `target` whose results are of a type with two or three plain cases. -/
def scrutinees (target : Expr) : MetaM (Array Json) := do
  let env ← getEnv
  let few (type : Expr) : Bool := match type.getAppFn.constName?.bind env.find? with
    | some (.inductInfo info) =>
      [2, 3].contains info.numCtors && !info.isRec && !info.type.getForallBody.isProp
        && info.name != ``Decidable && info.name != ``Int
    | _ => false
  let calls ← IO.mkRef (#[] : Array Expr)
  (← instantiateMVars target).forEach' fun e => do
    if (← calls.get).size < 3 && e.isApp && e.hasFVar && !e.hasLooseBVars && !e.isAppOf ``Decidable.decide then
      let result := (← inferType e.getAppFn).getForallBody
      if few result && !(← isConstructorApp e) && few (← inferType e) then calls.modify (·.push e)
    return e.hasFVar
  (← calls.get).filterMapM fun e => do
    let text := (← ppExpr e).pretty 1000
    if text.length > 80 || text.any (fun c => c == '✝' || c == '⋯' || c == '\n') then return none
    return some (.arr #[text, headName (← inferType e)])

/-- The current local context with `target`. -/
def shape (target : Expr) (scrutinees : Array Json := #[]) : MetaM Json := do
  let lctx ← getLCtx
  let target ← instantiateMVars target
  let mut hypotheses := #[]
  for decl in lctx do
    if decl.isImplementationDetail then continue
    let type ← instantiateMVars decl.type
    let proof ← isProp type
    let role :=
      if decl.binderInfo.isInstImplicit then "instance" else if proof then "proof"
      else if type.isSort && !type.isProp then "type" else if type.isForall then "function" else "data"
    let visible := !decl.userName.hasMacroScopes && (lctx.findFromUserName? decl.userName).any (·.index == decl.index)
    let reduced ← whnfR type
    let statement ← if proof then statement lctx type else pure .null
    hypotheses := hypotheses.push <| .arr #[
      decl.index, decl.userName.eraseMacroScopes.toString, visible, role,
      if type.isProp then "Prop" else headName reduced, statement, names type.getUsedConstants]
  let binders ← forallTelescope target fun xs _ => xs.mapM fun x => do
    let name ← x.fvarId!.getUserName
    return if ← isProof x then "" else name.eraseMacroScopes.toString
  return .arr #[.arr hypotheses, ← path lctx target, .arr (binders.map .str), names target.getUsedConstants, .arr scrutinees]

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

def lemmaRow (info : ConstantInfo) : MetaM Json := do
  let simp := (← getSimpTheorems).isLemma (.decl info.name)
  let ranges ← if ((← getEnv).getModuleIdxFor? info.name).isNone then findDeclarationRanges? info.name else pure none
  return .arr #[(privateToUserName info.name).toString, ← statement {} info.type, names info.type.getUsedConstants,
    simp, isProtected (← getEnv) info.name, (ranges.map (·.range.pos.line)).getD 0]

/-- What tactics can do with a constant: unfold it, or take it apart. -/
def constantRow (name : Name) : MetaM Json := do
  let env ← getEnv
  let here := (env.getModuleIdxFor? name).isNone
  let written ← if (env.find? name).any (·.isDefinition) then unresolveNameGlobal name else pure name
  let row (kind : String) (uses : Array Name := #[]) (constructors : Array Json := #[]) : Json :=
    .arr #[(privateToUserName name).toString, kind, here, isProtected env name, names uses, .arr constructors,
      (privateToUserName written).toString]
  match env.find? name with
  | some (.defnInfo info) =>
    if !citable env name || env.isProjectionFn name || isAuxRecursor env name || isMatcherCore env name
        || (← isInstance name) then
      return row "other"
    return row (if ← isRecursiveDefinition name then "recursive" else "definition")
      (info.value.getUsedConstants.filter fun used => here || name.isPrefixOf used)
  | some (.inductInfo info) =>
    let constructors ← info.ctors.toArray.mapM fun ctor => do
      forallTelescope (← getConstInfo ctor).type fun xs _ => do
        let fields ← xs[info.numParams:].toArray.filterMapM fun x => do
          let decl ← x.fvarId!.getDecl
          let proof ← isProof x
          let role := if decl.type.getForallBody.isAppOf name then "recursive" else if proof then "proof" else "data"
          return if decl.binderInfo.isExplicit then some (Json.arr #[decl.userName.eraseMacroScopes.toString, role]) else none
        return Json.arr #[ctor.componentsRev.head!.toString, .arr fields]
    return row "inductive" #[] constructors
  | _ => return row "other"

end Prover3D
