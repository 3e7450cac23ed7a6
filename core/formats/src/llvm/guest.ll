
; Each callee's caller, then the callee.
@guest_table = internal constant [$COUNT x i8*] [$TABLE]
@guest_header = internal global [5 x i32] zeroinitializer
@guest_in = internal global [$BYTES x i8] zeroinitializer, align 128
@guest_out = internal global [$BYTES x i8] zeroinitializer, align 128

; What the C library's mathematics expects of the rest of it.
@guest_thread = global [4096 x i8] zeroinitializer, align 64
@errno = weak thread_local(localexec) global i32 0
@__stack_chk_guard = global i64 0
@_dl_hwcap = global i64 -1
define void @__stack_chk_fail() nounwind {
  unreachable
}
define void @raise() nounwind {
  store volatile i8 0, i8* null
  ret void
}

; The C library chooses its own when it starts, which here it never does.
define i8* @memcpy(i8* %to, i8* %from, i8* %size) nounwind {
  call void @guest_fill(i8* %to, i8* %from, i32 1, i8* %size)
  ret i8* %to
}
define i8* @memset(i8* %to, i8 %byte, i8* %size) nounwind {
  %from = alloca i8
  store i8 %byte, i8* %from
  call void @guest_fill(i8* %to, i8* %from, i32 0, i8* %size)
  ret i8* %to
}
define internal void @guest_fill(i8* %to, i8* %from, i32 %step, i8* %size) nounwind {
entry:
  %count = ptrtoint i8* %size to i32
  br label %test
test:
  %index = phi i32 [ 0, %entry ], [ %next, %copy ]
  %more = icmp ult i32 %index, %count
  br i1 %more, label %copy, label %end
copy:
  %offset = mul i32 %index, %step
  %source = getelementptr i8, i8* %from, i32 %offset
  %target = getelementptr i8, i8* %to, i32 %index
  %byte = load i8, i8* %source
  store i8 %byte, i8* %target
  %next = add i32 %index, 1
  br label %test
end:
  ret void
}

; Reads from descriptor 0 or writes to descriptor 1.
declare i32 @guest_transfer(i32 signext, i8*, i8*)
declare void @guest_control(i32 signext)

define internal i1 @guest_move(i32 %descriptor, i8* %buffer, i32 %size) nounwind {
entry:
  br label %test
test:
  %done = phi i32 [ 0, %entry ], [ %sum, %move ]
  %more = icmp ult i32 %done, %size
  br i1 %more, label %move, label %end
move:
  %at = getelementptr i8, i8* %buffer, i32 %done
  %left = sub i32 %size, %done
  %word = inttoptr i32 %left to i8*
  %moved = call i32 @guest_transfer(i32 signext %descriptor, i8* %at, i8* %word)
  %sum = add i32 %done, %moved
  %open = icmp sgt i32 %moved, 0
  br i1 %open, label %test, label %end
end:
  %whole = phi i1 [ true, %test ], [ false, %move ]
  ret i1 %whole
}

define internal i32 @guest_field(i32 %index) nounwind {
  %at = getelementptr [5 x i32], [5 x i32]* @guest_header, i32 0, i32 %index
  %field = load i32, i32* %at
  ret i32 %field
}

define internal i8* @guest_entry(i32 %callee, i32 %which) nounwind {
  %pair = shl i32 %callee, 1
  %index = add i32 %pair, %which
  %at = getelementptr [$COUNT x i8*], [$COUNT x i8*]* @guest_table, i32 0, i32 %index
  %entry = load i8*, i8** %at
  ret i8* %entry
}

define void @guest_serve() nounwind {
entry:
  %header = bitcast [5 x i32]* @guest_header to i8*
  %in = bitcast [$BYTES x i8]* @guest_in to i8*
  %out = bitcast [$BYTES x i8]* @guest_out to i8*
  br label %wait
wait:
  %asked = call i1 @guest_move(i32 0, i8* %header, i32 20)
  br i1 %asked, label %request, label %end
request:
  %callee = call i32 @guest_field(i32 0)
  %control = call i32 @guest_field(i32 1)
  %rows = call i32 @guest_field(i32 2)
  %in.stride = call i32 @guest_field(i32 3)
  %out.stride = call i32 @guest_field(i32 4)
  %caller.address = call i8* @guest_entry(i32 %callee, i32 0)
  %caller = bitcast i8* %caller.address to void (i8*, i8*, i8*)*
  %program = call i8* @guest_entry(i32 %callee, i32 1)
  %in.size = mul i32 %rows, %in.stride
  call i1 @guest_move(i32 0, i8* %in, i32 %in.size)
  br label %row
row:
  %index = phi i32 [ 0, %request ], [ %next, %row ]
  %in.offset = mul i32 %index, %in.stride
  %out.offset = mul i32 %index, %out.stride
  %arguments = getelementptr i8, i8* %in, i32 %in.offset
  %result = getelementptr i8, i8* %out, i32 %out.offset
  call void @guest_control(i32 signext %control)
  call void %caller(i8* %program, i8* %arguments, i8* %result)
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, %rows
  br i1 %more, label %row, label %answer
answer:
  %out.size = mul i32 %rows, %out.stride
  call i1 @guest_move(i32 1, i8* %out, i32 %out.size)
  br label %wait
end:
  ret void
}
