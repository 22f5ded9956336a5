import { expect, test } from 'vitest';
import { wrapInPlainFunctions } from '../../scripts/build/module-wrappers.ts';

test('module wrappers become plain functions, and other arrows stay', () => {
  const rest = 'var d=E(()=>1),e=E(async()=>{}),f=()=>{};function g(){var h=E(()=>{this.x})}';
  const code = `"use strict";var a=E(()=>{x(()=>{})}),b=C((e,m)=>{});var c=C(e=>{});${rest}`;
  const wanted = `"use strict";var a=E(function(){x(()=>{})}),b=C(function(e,m){});var c=C(function(e){});${rest}`;
  expect([wrapInPlainFunctions(code), wrapInPlainFunctions(code)]).toEqual([wanted, wanted]);
});
