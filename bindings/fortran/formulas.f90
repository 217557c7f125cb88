! Formulas. Their operands are the arguments `a` to `z`, since only an argument of the call itself
! is sure to stay where it is: a function that named an expression would keep a dead address.
module gpushim_formulas
    use, intrinsic :: iso_c_binding, only: c_char, c_loc, c_null_char
    use, intrinsic :: iso_fortran_env, only: int32, int64
    use gpushim_errors
    use gpushim_handles
    use gpushim_operands
    use gpushim_placing
    use gpushim_raw
    use gpushim_text
    implicit none
    private
    public :: gs_evaluate, gs_add_formula, formula, prepare_formula, run_formula

    ! `operands` points into the rest, so a variable of this type is a target, and is never copied.
    type :: formula
        type(outcome) :: o
        character(:), allocatable :: text
        logical :: types_scalars = .false.
        integer(int64) :: count = 0
        type(gsh_operand) :: operands(26)
        type(gsh_view) :: views(26), target, result
        character(kind=c_char) :: names(2, 26)
    end type

    type(gsh_formula_desc), parameter :: desc = gsh_formula_desc(axes=GSH_AXES_FORTRAN)

contains

    ! A host scalar is a number, and like one in the text takes the kind of the array beside it.
    subroutine add(job, name, data)
        type(formula), intent(inout), target :: job
        character, intent(in) :: name
        type(*), intent(in), optional, target :: data(..)
        type(gsh_number) :: number(1)
        integer(int64) :: n
        if (.not. present(data)) return
        job%count = job%count + 1
        n = job%count
        job%names(:, n) = [name, c_null_char]
        job%views(n) = view_of(job%o, name, data)
        job%operands(n) = gsh_operand(name=c_loc(job%names(1, n)), view=c_loc(job%views(n)))
        if (.not. ok(job%o) .or. job%types_scalars) return
        if (job%views(n)%ndim > 0 .or. job%views(n)%buffer%id /= 0) return
        call check(job%o, gsh_view_get_numbers(job%views(n), 1_int64, number))
        job%operands(n) = gsh_operand(name=c_loc(job%names(1, n)), number=number(1), &
                                      kind=number_kind(job%views(n)%dtype))
    end subroutine

    pure integer(int32) function number_kind(dtype)
        integer(int32), intent(in) :: dtype
        select case (dtype)
        case (GSH_BOOL)
            number_kind = GSH_OPERAND_BOOL
        case (GSH_FLOAT32, GSH_FLOAT64)
            number_kind = GSH_OPERAND_REAL
        case (GSH_COMPLEX64, GSH_COMPLEX128)
            number_kind = GSH_OPERAND_COMPLEX
        case default
            number_kind = GSH_OPERAND_INTEGER
        end select
    end function

    subroutine prepare_formula(job, text, out, a, b, c, d, e, f, g, h, i, j, k, l, m, &
                               n, o, p, q, r, s, t, u, v, w, x, y, z)
        type(formula), intent(inout), target :: job
        character(*), intent(in) :: text
        type(*), intent(in), target :: out(..)
        type(*), intent(in), optional, target, dimension(..) :: &
            a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z
        call to_c(job%o, 'text', text, job%text)
        job%target = view_of(job%o, 'out', out)
        call add(job, 'a', a); call add(job, 'b', b); call add(job, 'c', c); call add(job, 'd', d)
        call add(job, 'e', e); call add(job, 'f', f); call add(job, 'g', g); call add(job, 'h', h)
        call add(job, 'i', i); call add(job, 'j', j); call add(job, 'k', k); call add(job, 'l', l)
        call add(job, 'm', m); call add(job, 'n', n); call add(job, 'o', o); call add(job, 'p', p)
        call add(job, 'q', q); call add(job, 'r', r); call add(job, 's', s); call add(job, 't', t)
        call add(job, 'u', u); call add(job, 'v', v); call add(job, 'w', w); call add(job, 'x', x)
        call add(job, 'y', y); call add(job, 'z', z)
        if (ok(job%o)) call check(job%o, &
            gsh_formula_describe(job%text, job%operands, job%count, desc, job%result))
        call match_sign(job%target, job%result%dtype)
    end subroutine

    subroutine run_formula(job, device, stream)
        type(formula), intent(inout), target :: job
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        type(gsh_stream) :: queue
        queue = queue_for(job%o, [job%views(:job%count), job%target], device, stream)
        if (ok(job%o)) call check(job%o, &
            gsh_formula_run(queue, job%text, job%operands, job%count, desc, job%target))
    end subroutine

    ! As in gs_evaluate('a*x + y', out, a=2.0, x=x, y=y).
    subroutine gs_evaluate(text, out, a, b, c, d, e, f, g, h, i, j, k, l, m, &
                           n, o, p, q, r, s, t, u, v, w, x, y, z, device, stream, stat, errmsg)
        character(*), intent(in) :: text
        type(*), intent(inout), target :: out(..)
        type(*), intent(in), optional, target, dimension(..) :: &
            a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z
        type(gs_device), intent(in), optional :: device
        type(gs_stream), intent(in), optional :: stream
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(formula), target :: job
        call prepare_formula(job, text, out, a, b, c, d, e, f, g, h, i, j, k, l, m, &
                             n, o, p, q, r, s, t, u, v, w, x, y, z)
        call run_formula(job, device, stream)
        call report(job%o, stat, errmsg)
    end subroutine

    ! Adds a formula over buffers. Scalars keep the values that they have now.
    subroutine gs_add_formula(graph, text, out, a, b, c, d, e, f, g, h, i, j, k, l, m, &
                              n, o, p, q, r, s, t, u, v, w, x, y, z, stat, errmsg)
        type(gs_graph), intent(in) :: graph
        character(*), intent(in) :: text
        type(gs_buffer), intent(in) :: out
        type(*), intent(in), optional, target, dimension(..) :: &
            a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z
        class(*), intent(inout), optional :: stat
        character(*), intent(inout), optional :: errmsg
        type(formula), target :: job
        call prepare_formula(job, text, out, a, b, c, d, e, f, g, h, i, j, k, l, m, &
                             n, o, p, q, r, s, t, u, v, w, x, y, z)
        if (ok(job%o)) call check(job%o, gsh_graph_add_formula(graph%handle, job%text, &
            job%operands, job%count, desc, job%target))
        call report(job%o, stat, errmsg)
    end subroutine
end module
