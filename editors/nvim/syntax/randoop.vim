if exists('b:current_syntax')
  finish
endif

syntax match randoopKeyword /^\s*\%(\%(START\|END\) CLASSLITERALS\|CLASSNAME\|LITERALS\)\s*$/
syntax match randoopType /^\s*[[:alnum:].$]\+:/ nextgroup=randoopString,randoopNumber
syntax match randoopNumber /.\+/ contained
syntax match randoopString /".*/ contained
syntax match randoopComment /^\s*#.*/

highlight default link randoopKeyword Keyword
highlight default link randoopType Type
highlight default link randoopNumber Number
highlight default link randoopString String
highlight default link randoopComment Comment

let b:current_syntax = 'randoop'
