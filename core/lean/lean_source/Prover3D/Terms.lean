import Prover3D.Keys

/-! Lean's expressions as the terms of `core/lean/terms.py`, and back. Variables go by names that are never ambiguous. -/

open Lean Meta Elab

namespace Prover3D

/-- The first of `x`, `x'`, `x1`, `x2` and so on that is free. -/
private partial def freshName (wanted : Name) (taken : Name → Bool) (count := 0) : Name :=
  let stem := match wanted.eraseMacroScopes with
    | .str .anonymous stem => if stem != "_" && isIdFirst stem.front && stem.all isIdRest then stem else "x"
    | _ => "x"
  let name := Name.mkSimple (if count == 0 then stem else if count == 1 then stem.push '\'' else s!"{stem}{count - 1}")
  if taken name then freshName wanted taken (count + 1) else name

/-- The local context, with a name that can be typed for each hypothesis that has none. -/
def namedContext : MetaM LocalContext := do
  let lctx ← getLCtx
  lctx.foldlM (init := lctx) fun named decl => do
    if decl.isImplementationDetail || isVisible lctx decl then return named
    let wanted := if !(← isProp decl.type) then decl.userName
      else if decl.userName.eraseMacroScopes.toString.contains "ih" then `ih else `h
    return named.setUserName decl.fvarId (freshName wanted named.usesUserName)

/-- Past these, the rest of a term is blank. Sharing can make a term vast, and Python recurs on its depth. -/
private def mostParts := 4000
private def mostDepth := 100
private def mostProofDepth : UInt32 := 24

private def splitLevel : Level → String × Nat
  | .zero => ("", 0)
  | .param name => (name.toString, 0)
  | .succ level => (splitLevel level).map id (· + 1)
  | _ => ("_", 0)

private def style : BinderInfo → String
  | .default => "explicit" | .implicit => "implicit" | .strictImplicit => "strict" | .instImplicit => "instance"

private partial def readPart (lctx : LocalContext) (left : IO.Ref Nat) (depth : Nat) (bound : List Name) (e : Expr) :
    MetaM Reply.Term := do
  if depth > mostDepth || (← left.modifyGet fun left => (left, left - 1)) == 0 then return .blank
  let part := readPart lctx left (depth + 1)
  let fresh (name : Name) := freshName name fun name => bound.contains name || lctx.usesUserName name
  match e with
  | .mdata _ e => part bound e
  | .bvar index => return bound[index]?.elim .blank .var
  | .fvar id => return (lctx.find? id).elim .blank (.var ·.userName)
  | .mvar _ => return .blank
  | .lit (.natVal value) => return numeral value (.app ``Nat #[] #[])
  | .lit (.strVal value) => return .str value
  | .sort level => return .sort (splitLevel level).1 (splitLevel level).2
  | .lam name type body info =>
    let name := fresh name
    return .fun name (← part bound type) (← part (name :: bound) body) (style info)
  | .forallE name type body info =>
    if info.isExplicit && !body.hasLooseBVar 0 then return .arrow (← part bound type) (← part (.anonymous :: bound) body)
    let name := fresh name
    return .forall name (← part bound type) (← part (name :: bound) body) (style info)
  | .letE name type value body nondependent =>
    let name := fresh name
    return .let name (← part bound type) (← part bound value) (← part (name :: bound) body) nondependent
  | .proj type index e =>
    let some field := (getStructureInfo? (← getEnv) type).bind (·.getProjFn? index) | return .blank
    return .app field #[← part bound e] #[]
  | _ =>
    let args := e.getAppArgs
    let fn@(.const name _) := e.getAppFn | return .call (← part bound e.getAppFn) (← args.mapM (part bound))
    if args.isEmpty then return .app name #[] #[]
    if name == ``OfNat.ofNat && args.size == 3 then
      if let .lit (.natVal value) := args[1]! then return numeral value (← part bound args[0]!)
    let params := (← getFunInfo fn).paramInfo
    let mut (shown, hidden, index) := (#[], #[], 0)
    for arg in args do
      let param := params.getD index {}
      let term ←
        if param.binderInfo.isInstImplicit && !arg.isFVar && !arg.isBVar then pure .blank
        else if !param.isProp then part bound arg
        else if arg.approxDepth ≤ mostProofDepth then .proofArg <$> part bound arg
        else pure (.proofArg .blank)
      if param.isExplicit then shown := shown.push term else hidden := hidden.push term
      index := index + 1
    return .app name shown hidden
where
  -- Python refuses to read numerals of thousands of digits.
  numeral (value : Nat) (type : Reply.Term) : Reply.Term := if value.log2 < 10000 then .num value type else .blank

/-- `lctx` comes from `namedContext`. -/
def readTerm (lctx : LocalContext) (e : Expr) : MetaM Reply.Term := do readPart lctx (← IO.mkRef mostParts) 0 [] e

/-- Syntax with every argument in its place, and `_` for those left out. A proof that is left out is a `sorry`. -/
partial def termSyntax : Reply.Term → MetaM Term
  | .blank => `(_)
  | .proofArg .blank => `(sorry)
  | .proofArg term => termSyntax term
  | .var name => `(@$(mkIdent name):ident)
  | .num value type => do `(($(quote value) : $(← termSyntax type)))
  | .str value => return quote value
  | .sort "" level => `(Sort $(quote level):num)
  | .sort "_" _ => `(Sort _)
  | .sort name level => `(Sort ($(mkIdent name.toName):ident + $(quote level):num))
  | .arrow premise conclusion => do `($(← termSyntax premise):term → $(← termSyntax conclusion))
  | .forall name type body style => do `(∀ $(← binder name type style):bracketedBinder, $(← termSyntax body))
  | .fun name type body style => do
    let binder : TSyntax ``Parser.Term.funBinder ←
      if style == "explicit" then `(Parser.Term.funBinder| ($(mkIdent name):ident : $(← termSyntax type)))
      else pure ⟨← binder name type style⟩
    `(@fun $binder:funBinder => $(← termSyntax body))
  | .let name type value body nondependent => do
    let (type, value, body) := (← termSyntax type, ← termSyntax value, ← termSyntax body)
    if nondependent then `(have $(mkIdent name):ident : $type := $value; $body)
    else `(let $(mkIdent name):ident : $type := $value; $body)
  | .call function args => return Syntax.mkApp (← termSyntax function) (← args.mapM termSyntax)
  | .app name args hidden => do
    let complete := !hidden.isEmpty
    let mut (args, hidden, all) := (args.toList, hidden.toList, #[])
    for param in (← getFunInfo (← mkConstWithLevelParams name)).paramInfo do
      if args.isEmpty && (param.isExplicit || complete && hidden.isEmpty) then break
      all := all.push ((if param.isExplicit then args else hidden).headD .blank)
      if param.isExplicit then args := args.tail else hidden := hidden.tail
    return Syntax.mkApp (← `(@$(mkCIdent name):ident)) (← (all ++ args.toArray).mapM termSyntax)
where
  binder (name : Name) (type : Reply.Term) (style : String) : MetaM (TSyntax ``Parser.Term.bracketedBinder) := do
    let (name, type) := (mkIdent name, ← termSyntax type)
    match style with
    | "implicit" => `(Parser.Term.bracketedBinderF| {$name : $type})
    | "strict" => `(Parser.Term.bracketedBinderF| ⦃$name : $type⦄)
    | "instance" => `(Parser.Term.bracketedBinderF| [$name : $type])
    | _ => `(Parser.Term.bracketedBinderF| ($name : $type))

end Prover3D
