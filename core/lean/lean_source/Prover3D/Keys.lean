import Prover3D.Protocol

/-! Keys: the lossy spelling of terms by which lemmas and earlier proofs are looked up. -/

open Lean Meta

namespace Prover3D

/-- Ends each symbol of a key. No name can hold it unquoted. -/
private def symbol (out name : String) (arity : Nat) : String :=
  (((out ++ name).push '/') ++ toString arity).push '\t'

private def star (out : String) : String := out ++ "*/0\t"

/--
Append `e` to `out` in prefix order. Instances, proofs and implicit arguments are left out, except that the
head of a leading type argument stays: it is all that tells `Nat.add_comm` from `Int.add_comm`.
`e` may have loose bound variables. They become `*`.
-/
partial def key (lctx : LocalContext) (e : Expr) (out : String := "") : MetaM String := do
  if out.utf8ByteSize > 20000 then return star out
  match e with
  | .mdata _ e => key lctx e out
  | .lit (.natVal n) => return symbol out (if n < 1000000 then toString n else "big") 0
  | .lam _ _ body _ => key lctx body (symbol out "λ" 1)
  | .letE _ _ _ body _ => key lctx body (symbol out "let" 1)
  | .proj _ i e => key lctx e (symbol out s!".{i}" 1)
  | .forallE _ domain body _ =>
    if body.hasLooseBVar 0 then key lctx body (symbol out "∀" 1)
    else key lctx body (← key lctx domain (symbol out "→" 2))
  | _ =>
    let args := e.getAppArgs
    match e.getAppFn with
    | .fvar id => all args.toList (symbol out s!"#{((lctx.find? id).map (·.index)).getD 0}" args.size)
    | fn@(.const name _) =>
      if name == ``OfNat.ofNat && args.size == 3 then return ← key lctx args[1]! out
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
    | e :: rest, out => do all rest (← key lctx e out)
  head (type : Expr) (out : String) : String :=
    if let .const name _ := type.getAppFn then symbol out name.toString 0 else star out
  explicit (params : Array ParamInfo) (args : Array Expr) : Nat → List Expr → List Expr
    | 0, kept => kept
    | i + 1, kept =>
      explicit params args i <| if params[i]?.all (fun p => p.isExplicit && !p.isProp) then args[i]! :: kept else kept

partial def statement (lctx : LocalContext) (e : Expr) (premises : Array String := #[]) (variables := 0) :
    MetaM Reply.Statement := do
  match e with
  | .mdata _ e => statement lctx e premises variables
  | .forallE _ domain body info =>
    if !info.isExplicit then statement lctx body premises variables
    else if body.hasLooseBVar 0 then statement lctx body premises (variables + 1)
    else statement lctx body (premises.push (← key lctx domain)) variables
  | _ => return { conclusion := ← key lctx e, premises, variables }

def headName (e : Expr) : String :=
  if e.isForall then "∀" else if let .const name _ := e.getAppFn then name.toString else ""

def isVisible (lctx : LocalContext) (decl : LocalDecl) : Bool :=
  !decl.userName.hasMacroScopes && (lctx.findFromUserName? decl.userName).any (·.index == decl.index)

def describeLocal (lctx : LocalContext) (decl : LocalDecl) (type : Expr) : MetaM Reply.Local := do
  let (proof, reduced) := (← isProp type, ← whnfR type)
  return {
    name := decl.userName.eraseMacroScopes.toString, visible := isVisible lctx decl
    role :=
      if decl.binderInfo.isInstImplicit then "instance" else if proof then "proof"
      else if type.isSort && !type.isProp then "type" else if type.isForall then "function" else "data"
    head := if type.isProp then "Prop" else headName reduced
    statement := ← if proof then some <$> statement lctx type else pure none }

/-- The current local context with `target`, as far as a search for similar goals needs them. -/
def outline (target : Expr) : MetaM Reply.Outline := do
  let lctx ← getLCtx
  let locals ← lctx.foldlM (init := #[]) fun found decl => do
    if decl.isImplementationDetail then return found
    return found.push (← describeLocal lctx decl (← instantiateMVars decl.type))
  return { locals, key := ← key lctx (← instantiateMVars target) }

end Prover3D
