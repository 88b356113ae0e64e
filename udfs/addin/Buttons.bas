' A cell can call any function of a standard module, so all that could do harm is kept in classes.
Option Explicit
Option Private Module

Public XmLink As New XlwingsLink
Public XmCodec As New CellCodec
Public XmCall As New FormulaCall
Public XmButton As New ButtonPress

Public Sub XmPress(control As Object)
    XmButton.Run control.ID
End Sub

Public Function XmServe(ByVal verb As String, ByVal request As String) As String
    XmServe = XmButton.Serve(verb, request)
End Function

' xlwings runs the macro of this name on macOS when Python exits.
Public Sub CleanUp()
    XmLink.CleanUp
    XmButton.Finish
End Sub
